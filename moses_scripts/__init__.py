"""Running Moses: translating documents, training, tuning and experiments; and a stand-in decoder.

The names in `__init__.pyi` are the public interface.
"""

import lazy_loader

# Imported on first use, because every command starts in this package.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
