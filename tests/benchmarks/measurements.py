"""Simulated measurements that break the paper's model, by default settings, on seeds that set no rule"""

import numpy as np

import sampler
from sampler.posterior.matching import ari
from tests.benchmarks.common import heading, row
from tests.hard_measurements import CASES

SEEDS = range(101, 111)


def main():
    heading("Case", "True number of clusters, and ARI of 0.9", "The same for the paper's model")
    for name, make in CASES.items():
        right = {"fast": 0, "published": 0}
        for seed in SEEDS:
            data, truth = make(np.random.default_rng(seed))
            for algorithm, iterations in (("fast", None), ("published", 300)):
                labels = sampler.fit(data, algorithm=algorithm, iterations=iterations).labels
                right[algorithm] += labels.max() == truth.max() + 1 and ari(labels, truth) >= 0.9
        row(name, *(f"{count} of {len(SEEDS)}" for count in right.values()))
