"""exp, log and log-gamma on lanes, to about 1e-13."""

import math

from sampler.numerics.compiled import inline
from sampler.numerics.lanes import Lanes, exponent_of, maximum, power_of_two

LOG_2 = math.log(2)
LOG_2PI = math.log(2 * math.pi)
_ROUNDER = 1.5 * 2.0**52


@inline
def exp(x: Lanes) -> Lanes:
    """For x up to 709. Exactly 0 below -709, -inf included."""
    x = maximum(x, -1023 * LOG_2)
    n = (x * (1 / LOG_2) + _ROUNDER) - _ROUNDER
    r = x - n * LOG_2
    r2 = r * r
    r4 = r2 * r2
    low = (1.0 + r) + r2 * (1 / 2 + r * (1 / 6))
    middle = (1 / 24 + r * (1 / 120)) + r2 * (1 / 720 + r * (1 / 5040))
    high = (1 / 40320 + r * (1 / 362880)) + r2 * (1 / 3628800 + r * (1 / 39916800))
    return (low + r4 * (middle + r4 * high)) * power_of_two(n)


@inline
def log(x: Lanes) -> Lanes:
    """For x from 1e-307 to 1e307, by log m = 2 atanh((m - 1) / (m + 1)) with m near 1."""
    n = exponent_of(x * math.sqrt(2.0))
    m = x * power_of_two(0.0 - n)
    s = (m - 1.0) / (m + 1.0)
    t = s * s
    t2 = t * t
    low = (2.0 + t * (2 / 3)) + t2 * (2 / 5 + t * (2 / 7))
    high = (2 / 9 + t * (2 / 11)) + t2 * (2 / 13 + t * (2 / 15))
    return n * LOG_2 + s * (low + t2 * t2 * high)


@inline
def log_gamma(x: Lanes) -> Lanes:
    """For x from 1e-300 to 1e30, by Stirling's series at x + 8."""
    u = x * (x + 7.0)
    rising = u * (u + 6.0) * ((u + 10.0) * (u + 12.0))  # x (x + 1) ... (x + 7)
    y = x + 8.0
    r = 1.0 / y
    t = r * r
    series = 1 / 12 - t * (1 / 360 - t * (1 / 1260 - t * (1 / 1680 - t * (1 / 1188 - t * (691 / 360360)))))
    return (y - 0.5) * log(y) - y + 0.5 * LOG_2PI + r * series - log(rising)
