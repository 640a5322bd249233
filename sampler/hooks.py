"""Everything that the library uses of numba and threading beyond their documented interfaces.

tests/sampler/test_hooks.py fails if an upgrade removes or changes one of these.
"""

import threading
from collections.abc import Callable
from typing import Any

from numba.core import cgutils

WITHOUT_RUNTIME = {"_nrt": False, "no_cfunc_wrapper": True}
"""Compile options. Without numba's runtime a kernel cannot allocate, and does not count references to its
arrays, which would cost more than the arithmetic in the small functions here."""

unpack_tuple = cgutils.unpack_tuple
element_pointer = cgutils.get_item_pointer
declare_llvm_function = cgutils.get_or_insert_function


def add_to_cache_key(function: Callable[..., Any], text: str) -> None:
    """numba names a function's cache file after its qualified name, so new text gives it a new file."""
    function.__qualname__ += f"_{text}"


def before_joining_threads(callback: Callable[[], None]) -> None:
    """Call this when Python exits. Functions given to `atexit` run only after executors' queues are empty."""
    threading._register_atexit(callback)  # type: ignore[attr-defined]
