"""Tumours and deep panels: adjusted Rand index with default settings, beside PyClone-VI"""

import numpy as np
import pandas as pd

import sampler
from sampler import simulate
from sampler.posterior.matching import ari, contingency, match
from tests import labelled
from tests.benchmarks import peers
from tests.benchmarks.common import DATA, available, heading, row

SIMULATIONS = 40


def simulation(seed):
    """The four kinds take turns: with and without overdispersion, and copy number."""
    rng = np.random.default_rng(seed)
    return simulate.aneuploid_tumour(
        seed,
        items=200,
        clones=rng.choice([3, 5, 8, 15, 30]),
        samples=rng.choice([1, 2, 3, 6, 12, 30]),
        depth=rng.choice([30, 100, 400, 1500, 5000]),
        precision=rng.choice([100, 300, 1000]) if seed % 2 else None,
        altered=0.4 if seed // 2 % 2 else None,
    )


def covered(result, example):
    """Whether each interval holds the truth, for clones that share most of their items with one cluster."""
    clustered = result.labels > 0
    table = contingency(example.truth[clustered] - 1, result.labels[None, clustered] - 1)[0]
    low, high = (result.clusters.filter(like=end).to_numpy() for end in ("_low", "_high"))
    for cluster, clone in enumerate(match(table)):
        if clone >= 0 and table[clone, cluster] > 0.8 * max(table[clone].sum(), table[:, cluster].sum()):
            yield from (low[cluster] <= example.positions[clone]) & (
                example.positions[clone] <= high[cluster]
            )


def main():
    names = available("mixing", "aml28", "aml1", "microdissections", "breast-a7", "ball", "liver-simulated")
    heading("Data", "Likelihood chosen", "Clusters", "ARI, least of five seeds")
    for name in names:
        data, labels = labelled.load(DATA, name)
        results = [sampler.fit(data, seed=seed) for seed in range(1, 6)]
        least = min(labelled.score(result.labels, labels) for result in results)
        row(name, results[0].summary()["likelihood"]["name"], int(results[0].labels.max()), least)

    print()
    rows, hits = [], {False: [], True: []}
    for seed in range(1000, 1000 + SIMULATIONS):
        example = simulation(seed)
        result = sampler.fit(example.data)
        found = [result.labels, sampler.fit(example.data, overdispersion="none").labels]
        found += [peers.pyclone_vi(result, density) for density in ("binomial", "beta-binomial")]
        rows.append([np.nan if labels is None else ari(labels, example.truth) for labels in found])
        hits[bool(seed % 2)] += covered(result, example)
    scores = pd.DataFrame(rows).assign(better=lambda table: table[[2, 3]].max(axis=1))
    heading(
        "Simulated reads",
        "Default",
        "`none`",
        "PyClone-VI binomial",
        "beta-binomial",
        "the better each time",
        "Coverage",
    )
    for odd, name in enumerate(["binomial", "overdispersed"]):
        means = [None if np.isnan(mean) else mean for mean in scores[odd::2].mean()]
        row(name, *means, f"{np.mean(hits[odd]):.1%} of {len(hits[odd]):,}")
