"""Sense-labelled discourse connectives for Moses-style machine translation.

The names in `__init__.pyi` are the public interface. Submodules may change between releases.
"""

import lazy_loader

__version__ = "0.1.0"

# Imported on first use, so that tagging never waits for scikit-learn.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
