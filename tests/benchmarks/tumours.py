"""Simulated tumours with the faults of real ones, by default settings, on seeds that set no rule"""

from dataclasses import replace

import pandas as pd

import sampler
from tests import tumours
from tests.benchmarks.common import available, heading, row

SEEDS = range(131, 141)
EXTREMES = {"2 samples, 60x": (2, 60), "2, 300x": (2, 300), "8, 60x": (8, 60), "8, 300x": (8, 300)}


def scores(kind, seed):
    tumour = tumours.simulator().simulate(kind, seed)
    return tumours.score(tumour, sampler.fit(tumours.read(tumour)))


def report(name, runs):
    table = pd.DataFrame(runs)
    coverage = table["covered"].sum() / table["intervals"].sum()
    means = table[["ari", "best_ari"]].mean()
    row(
        name,
        f"{table['right'].sum()} of {len(table)}",
        *means,
        f"{coverage:.0%}",
        table["purity_error"].max(),
    )


def main():
    if not available("tumours"):
        return
    kinds = tumours.simulator().KINDS
    heading("Kind", "Right", "ARI", "Best possible", "Coverage", "Worst error in purity")
    for name, kind in kinds.items():
        report(f"`{name}`", [scores(kind, seed) for seed in SEEDS])
    several = [kind for kind in kinds.values() if kind.samples != (1, 1)]
    for name, (samples, depth) in EXTREMES.items():
        # Seven clones that differ enough do not fit in two samples.
        size = {
            "samples": (samples, samples),
            "depth": (depth, depth),
            "clones": (3, 4) if samples == 2 else (4, 7),
        }
        report(name, [scores(replace(kind, **size), seed) for kind, seed in zip(several, SEEDS, strict=True)])
