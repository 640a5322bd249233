import numpy as np
import pytest
from numba import njit
from scipy.special import gammaln

from sampler.numerics import special
from sampler.numerics.lanes import WIDTH, aligned, load, store


def apply(function, numbers):
    @njit
    def loop(values):
        for first in range(0, len(values), WIDTH):
            store(values, first, function(load(values, first)))

    values = np.array(numbers, float)
    loop(values)
    return values


def test_exp():
    x = np.r_[-np.inf, -1e300, -710, np.linspace(-700, 700, 4093)]
    assert apply(special.exp, x) == pytest.approx(np.exp(x), rel=2e-13, abs=1e-307)


def test_log():
    x = np.r_[np.geomspace(1e-300, 1e300, 2048), np.linspace(0.5, 2, 2048)]
    assert apply(special.log, x) == pytest.approx(np.log(x), rel=1e-13, abs=1e-13)


def test_log_gamma():
    x = np.r_[np.geomspace(1e-300, 1e30, 2048), np.linspace(0.01, 20, 2048)]
    assert apply(special.log_gamma, x) == pytest.approx(gammaln(x), rel=1e-13, abs=1e-12)


def test_arrays_hold_whole_lanes():
    array = aligned(3, 9, fill=2.0)
    assert array.shape == (3, 16) and array.ctypes.data % 64 == 0 and (array == 2).all()
