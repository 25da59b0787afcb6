"""Midge serves the modules here. The others come from the real package, if that is installed."""

import pkgutil

__path__ = pkgutil.extend_path(__path__, __name__)
__version__ = "2.3.0"
