"""Simulated microdissections: `sampler.fit` with two chains of 500 iterations, and its tables"""

import sys

from tests.benchmarks.common import heading, process, row

SCRIPT = """
import sys, time
import sampler
from sampler import simulate

def fit(items, samples):
    data = simulate.microdissections(items=items, samples=samples, clones=20).data
    began = time.perf_counter()
    result = sampler.fit(data, iterations=500)
    sampled = time.perf_counter()
    result.assignments, result.clusters, result.diagnostics
    return sampled - began, time.perf_counter() - sampled

fit(3500, 15)
print(*fit(*map(int, sys.argv[1:])))
"""
LONG = """
import sys, sampler, sampler.simulate
sampler.fit(sampler.simulate.traits(items=20).data, iterations=int(sys.argv[1]), chains=1).labels
"""


def main():
    heading("Size", "Sampling, wall s", "Summaries, wall s", "Peak MB")
    for items, samples in ((50_000, 15), (500_000, 15), (5_000, 20), (5_000, 200)):
        *_, peak, [line] = process(sys.executable, "-c", SCRIPT, items, samples)
        row(f"{items:,} x {samples}", *map(float, line.split()), peak)
    print()
    heading("Iterations on 20 x 13 measurements, one chain", "Wall s", "Peak MB")
    for iterations in (10**5, 10**7):
        wall, _, peak, _ = process(sys.executable, "-c", LONG, iterations)
        row(iterations, wall, peak)
