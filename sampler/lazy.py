"""Modules that are imported on first use, so that `dpscope --help` does not wait for numba and pandas."""

from importlib import import_module
from importlib.util import find_spec
from types import ModuleType


def submodule(package: str, name: str) -> ModuleType:
    """For a package's `__getattr__`: its module of this name, or else an AttributeError."""
    if not name.isidentifier() or name.startswith("_") or find_spec(f"{package}.{name}") is None:
        raise AttributeError(f"module {package!r} has no attribute {name!r}")
    return import_module(f"{package}.{name}")
