"""Point estimates from five seeds, with default settings"""

from itertools import combinations

import sampler
from sampler.posterior.matching import ari
from tests import labelled
from tests.benchmarks.common import DATA, available, heading, load, row


def main():
    names = available("gwas", "liver-indels", "microdissections")
    heading("Data", "Least ARI between two seeds", "Verdicts")
    for name in names:
        data = labelled.load(DATA, name)[0] if name == "microdissections" else load(name)
        results = [sampler.fit(data, seed=seed) for seed in range(1, 6)]
        least = min(ari(first.labels, second.labels) for first, second in combinations(results, 2))
        row(name, least, ", ".join(sorted({result.diagnostics.verdict for result in results})))
