"""Dirichlet-process clustering of read counts, and of measurements with their own uncertainty."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sampler.lazy import submodule

if TYPE_CHECKING:
    from sampler.data import CopyNumber, Counts, Measurements
    from sampler.errors import InputError
    from sampler.formats.reading import read
    from sampler.result import Result
    from sampler.runtime.run import Run, fit, load, start
    from sampler.settings import Settings

__all__ = [
    "CopyNumber",
    "Counts",
    "InputError",
    "Measurements",
    "Result",
    "Run",
    "Settings",
    "fit",
    "load",
    "read",
    "start",
]

# Imported on first use, so that `dpscope --help` does not wait for numba and pandas.
_HOMES = {
    "CopyNumber": "data",
    "Counts": "data",
    "InputError": "errors",
    "Measurements": "data",
    "Result": "result",
    "Run": "runtime.run",
    "Settings": "settings",
    "fit": "runtime.run",
    "load": "runtime.run",
    "read": "formats.reading",
    "start": "runtime.run",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        return submodule(__name__, name)
    return getattr(import_module(f"sampler.{_HOMES[name]}"), name)
