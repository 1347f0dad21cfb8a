"""tdscore: TDS, temporal liking, QDA and preference mapping. docs/python.md is the guide.

The public names are listed in `__init__.pyi`, and each is imported when first used.
"""

import lazy_loader

__version__ = "0.4.0.dev1"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
