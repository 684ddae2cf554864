"""All of the science. It knows neither Streamlit nor DuckDB.

`__init__.pyi` lists the Python interface. Each name is imported on first use.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
