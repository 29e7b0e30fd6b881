"""Moses model files: entries, rewriting, reordering and moses.ini.

The names in `__init__.pyi` are the public interface.
"""

import lazy_loader

# Imported on first use, because translating reads moses.ini and needs nothing else of this package.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
