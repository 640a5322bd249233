"""Each of these fails if an upgrade removes or changes something undocumented that the library relies on."""

import subprocess
import sys
from typing import NamedTuple

import numpy as np
from numba import njit

from sampler import hooks
from sampler.numerics.compiled import entry, with_methods
from sampler.numerics.lanes import load, sqrt, total


def test_kernels_are_compiled_without_the_runtime_or_a_c_wrapper():
    def assembled(**options):
        function = njit(**options)(lambda array: array)
        function(np.ones(2))
        return function.inspect_llvm(function.signatures[0])

    usual, ours = assembled(), assembled(**hooks.WITHOUT_RUNTIME)
    for trace in ("NRT_incref", "cfunc."):
        assert trace in usual and trace not in ours


def test_code_generation_can_index_by_a_tuple_and_call_llvm():
    roots = njit(lambda table: total(sqrt(load(table, (1, 0)))))
    assert roots(np.arange(16.0).reshape(2, 8) ** 2) == sum(range(8, 16))


def test_the_cache_file_takes_its_name_from_the_key(tmp_path, monkeypatch):
    def tripled(x):
        return 3 * x

    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))
    hooks.add_to_cache_key(tripled, "marker")
    compiled = entry(tripled)
    assert hooks.awaits_caching(compiled)
    assert compiled(2) == 6 and list(tmp_path.rglob("*marker*.nbi"))
    assert not hooks.awaits_caching(compiled)


def test_a_callback_runs_before_python_waits_for_threads():
    program = (
        "import threading; from sampler import hooks; done = threading.Event();"
        "hooks.before_joining_threads(done.set);"
        "threading.Thread(target=lambda: print(done.wait(60))).start()"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "True\n"


def test_a_kernel_is_linked_into_its_caller_without_machine_code_of_its_own():
    halved = njit(pipeline_class=hooks.KernelCompiler)(lambda x: x / 2)
    tripled = njit(pipeline_class=hooks.KernelCompiler)(lambda x: 3 * x)
    assert njit(lambda x: halved(x) + tripled(x))(4.0) == 14
    [compiled] = halved.overloads.values()
    assert not compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name)


def test_an_entry_has_its_loops_as_they_were_written():
    @njit(pipeline_class=hooks.EntryCompiler)
    def sum_of_squares(values):
        result = 0.0
        for value in values:
            result += value * value
        return result

    assert sum_of_squares(np.arange(4.0)) == 14
    assert sum_of_squares.inspect_llvm(sum_of_squares.signatures[0]).count("fmul") == 1


def test_a_record_has_its_fields_and_those_of_the_records_in_it():
    class Inner(NamedTuple):
        values: np.ndarray
        scale: float

    @with_methods
    class Outer(NamedTuple):
        count: int
        inner: Inner

    @njit(pipeline_class=hooks.EntryCompiler)
    def scaled(outer):
        outer.inner.values[0] = outer.count * outer.inner.scale
        return outer.inner.values[0] + outer.inner.values[1]

    for count in (2, 3):
        values = np.ones(2)
        assert scaled(Outer(count, Inner(values, 0.5))) == 1 + count / 2 == values.sum()
