"""Simulated examples, each with its truth."""

from sampler.simulate.examples import EXAMPLES, example_named
from sampler.simulate.generators import (
    Simulated,
    aneuploid_tumour,
    correlated,
    microdissections,
    neutral_tail,
    three_clusters,
    traits,
    tumour,
)

__all__ = [
    "EXAMPLES",
    "Simulated",
    "aneuploid_tumour",
    "correlated",
    "example_named",
    "microdissections",
    "neutral_tail",
    "three_clusters",
    "traits",
    "tumour",
]
