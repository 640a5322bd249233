"""How code is compiled: options, methods on NamedTuples, and a cache that notices every change."""

import hashlib
import inspect
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

import numpy as np
from numba import njit
from numba.extending import overload_method, register_jitable, register_model, typeof_impl

from sampler import hooks
from sampler.numerics.records import RecordModel, RecordType

_OPTIONS = {"error_model": "numpy", **hooks.WITHOUT_RUNTIME}
_KERNEL = {"pipeline_class": hooks.KernelCompiler, **_OPTIONS}
_INLINE = {"forceinline": True, **_KERNEL}
_METHODS: set[str] = set()
_SOURCES = hashlib.sha1(
    b"".join(
        source
        for path in sorted(Path(__file__).parents[1].rglob("*.py"))
        if b"sampler.numerics.compiled" in (source := path.read_bytes()) or b"numba" in source
    )
).hexdigest()[:10]

signed: Callable[[Any], Any] = np.intp
"""Widens a stored label, so that each function is compiled for one integer type."""
unsigned: Callable[[Any], Any] = np.uintp
"""Spares an index the test for a negative value."""


def entry[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL, and is cached on disk."""
    # numba checks only this function's own file for changes, not the files of the kernels that it calls.
    hooks.add_to_cache_key(function, _SOURCES)
    compiled = njit(nogil=True, pipeline_class=hooks.EntryCompiler, **_OPTIONS)(function)
    with suppress(RuntimeError):  # Neither the package nor the home folder can be written to.
        compiled.enable_caching()
    return cast(Function, compiled)


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Let compiled code call this function."""
    return cast(Function, register_jitable(**_KERNEL)(function))


def inline[Function: Callable[..., Any]](function: Function) -> Function:
    """As `kernel`, for a small function on a hot path."""
    return cast(Function, register_jitable(**_INLINE)(function))


class _WithMethods(RecordType):
    """A type of our own, so that other programs' NamedTuples do not gain these methods."""


register_model(_WithMethods)(RecordModel)


def with_methods[Class: type](cls: Class) -> Class:
    """Let compiled code call a NamedTuple's methods, inherited ones included. They are inlined."""
    typeof_impl.register(cls)(lambda value, _: _WithMethods(value))
    for name, function in inspect.getmembers(cls, inspect.isfunction):
        if not name.startswith("_") and name not in _METHODS:
            _METHODS.add(name)
            _declare(name, inspect.signature(function))
    return cls


def _declare(name: str, signature: inspect.Signature) -> None:
    def choose(self: Any, *_: Any) -> Any:
        return getattr(self.instance_class, name, None)

    choose.__signature__ = signature  # type: ignore[attr-defined]
    overload_method(_WithMethods, name, jit_options=_INLINE, strict=False)(choose)
