"""Everything that the library uses of numba and threading beyond their documented interfaces.

tests/sampler/test_hooks.py fails if an upgrade removes or changes one of these.
"""

import threading
from collections.abc import Callable
from typing import Any

from llvmlite import binding as llvm
from numba.core import cgutils, imputils
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.typing import templates

WITHOUT_RUNTIME = {"_nrt": False, "no_cfunc_wrapper": True}
"""Compile options. Without numba's runtime a kernel cannot allocate, and does not count references to its
arrays, which would cost more than the arithmetic in the small functions here."""

AttributeTemplate = templates.AttributeTemplate
borrowed = imputils.impl_ret_borrowed
unpack_tuple = cgutils.unpack_tuple
element_pointer = cgutils.get_item_pointer
declare_llvm_function = cgutils.get_or_insert_function


class _Library(JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        """numba would optimise each function alone, and again with its callers. Once is enough."""
        module.data_layout = self._codegen._data_layout


class _LinkedOnly(_Library):
    def _optimize_final_module(self) -> None:
        """The function that Python calls is optimised with all that is linked into it."""

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _NotUnrolled(_Library):
    def _optimize_final_module(self) -> None:
        options = llvm.create_pipeline_tuning_options(speed_level=2)
        options.loop_unrolling, options.loop_vectorization = False, True
        passes = llvm.create_pass_builder(self._codegen._tm, options)
        passes.getModulePassManager().run(self._final_module, passes)


class EntryCompiler(Compiler):
    """For functions that Python calls. Their loops are short, and unrolling them doubles LLVM's work."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.state.library = _NotUnrolled(self.state.targetctx.codegen(), "entry")
        self.state.library.enable_object_caching()


class KernelCompiler(Compiler):
    """For functions that only compiled code calls. They stay as LLVM's text until their caller is compiled.

    numba would optimise each one, with everything that it calls, and make machine code that nothing runs.
    """

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.state.library = _LinkedOnly(self.state.targetctx.codegen(), "kernel")
        # numba keeps a function under its executable, which must be a built-in method and like no other.
        self.state.targetctx.get_executable = lambda *_: object().__sizeof__


def add_to_cache_key(function: Callable[..., Any], text: str) -> None:
    """numba names a function's cache file after its qualified name, so new text gives it a new file."""
    function.__qualname__ += f"_{text}"


def awaits_caching(compiled: Any) -> bool:
    """Whether a function has a cache on disk, with nothing in it for the present source."""
    return bool(compiled.stats.cache_path) and not compiled._cache._cache_file._load_index()


def before_joining_threads(callback: Callable[[], None]) -> None:
    """Call this when Python exits. Functions given to `atexit` run only after executors' queues are empty."""
    threading._register_atexit(callback)  # type: ignore[attr-defined]
