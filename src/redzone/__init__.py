"""One sanitizer toolchain for C and C++. All but the names in `__all__` is internal."""

__all__ = ["__version__"]

__version__ = "0.1.0"
