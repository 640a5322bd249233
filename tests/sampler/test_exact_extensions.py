"""The extensions of the model for read counts, against posteriors that are known exactly.

Depths are low, so that many states are likely.
"""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import gammaln

import sampler
from sampler.mcmc.chain import Chain
from sampler.mcmc.workspace import workspace
from sampler.models.counts.model import CountsModel
from sampler.selection import select
from tests import exact
from tests.exact_counts import LABELS, PAPER, Tumour

SHAPE, RATE = 10, 4
PRIOR = {"alpha_shape": SHAPE, "alpha_rate": RATE}
SPIKES = {"absent": 1 / 3, "clonal": 2 / 9}
"""The spiked prior, where at most a third of the entries are empty."""

# The first two samples mostly share their copy number, and so their multiplicity.
GAINS = Tumour(
    alt=[[7, 5, 4], [4, 3, 6], [9, 4, 3], [2, 1, 0], [3, 5, 2]],
    depth=[[14, 12, 10], [15, 11, 12], [13, 10, 9], [12, 14, 0], [13, 12, 11]],
    copy_number=sampler.CopyNumber(
        major=[[2, 2, 1], [2, 2, 2], [3, 3, 2], [2, 2, 2], [1, 1, 1]],
        minor=[[1, 1, 1], [2, 2, 0], [0, 0, 1], [0, 1, 1], [1, 1, 1]],
        purity=[0.9, 0.7, 0.8],
        error_rate=0.01,
    ),
)
LOSSES = sampler.CopyNumber(
    major=[[1, 1, 1], [2, 1, 2], [1, 1, 1], [1, 1, 1], [1, 2, 1]],
    minor=[[1, 0, 0], [1, 0, 0], [0, 0, 0], [1, 1, 1], [0, 1, 1]],
    purity=[0.9, 0.7, 0.8],
    error_rate=0.01,
)
LOST_ALT = [[5, 0, 0], [6, 0, 3], [7, 2, 3], [4, 2, 2], [0, 3, 3]]
LOST_DEPTH = [[12, 6, 5], [12, 7, 8], [11, 8, 7], [11, 9, 8], [5, 10, 9]]
CALLED_ALT = [[3, 0], [4, 3], [0, 3], [6, 0], [7, 5]]
CALLED_DEPTH = [[20, 0], [20, 14], [0, 14], [20, 0], [20, 14]]
MIXED_ALT = [[2, 0], [3, 1], [0, 2], [5, 3], [4, 2]]
MIXED_DEPTH = [[14, 6], [15, 8], [7, 12], [11, 8], [12, 7]]
MIXED_COPIES = sampler.CopyNumber(
    [[1, 1], [2, 2], [1, 1], [2, 2]], [[1, 0], [1, 1], [1, 1], [1, 0]], 2, [0.9, 0.7], 0.01
)


def data_and_settings(tumour, **settings):
    own = {
        "multiplicity": tumour.multiplicity,
        "allele_loss": "auto" if tumour.allele_loss else "off",
        "overdispersion": tumour.precision or "none",
        "uncalled": "censored" if tumour.censored_at_depth else "unmeasured",
    }
    data = sampler.Counts(tumour.alt, tumour.depth, tumour.copy_number, haploid=tumour.haploid)
    return data, {"burn_in": 0.01, "thin": 1, "max_clusters": 8} | PRIOR | PAPER | own | settings


def draw(tumour, iterations=150_000, **settings):
    data, settings = data_and_settings(tumour, **settings)
    return sampler.fit(data, iterations=iterations, **settings)


def assert_exact(tumour, prior=None, **settings):
    truth = exact.posterior(tumour.marginal(**prior or {}), len(tumour.items), SHAPE, RATE)
    assert truth.max() < 0.5
    assert exact.distance(draw(tumour, **settings).draws, truth) < 0.01


def assert_exact_with_backgrounds(tumour, kinds, prior=None, cap=8, **settings):
    """Both the draws and the log posterior that the trace gives for them. Returns the latter's error."""
    result = draw(tumour, 200_000, max_clusters=cap, **dict.fromkeys(kinds, "on"), **settings)
    draws, limits = result.snapshot.kept_labels(), result.snapshot.model.selection.tail_limits
    truth = exact.labelled_posterior(
        tumour.marginal(**prior or {}), tumour.backgrounds(kinds, limits), SHAPE, RATE, cap
    )
    assert max(truth.values()) < 0.5
    assert all((draws == LABELS[kind]).any(axis=2).mean() > 0.1 for kind in kinds)
    assert exact.labelled_distance(draws, truth) < 0.01
    logs = np.log([truth[code] for code in exact.state_codes(draws[0, :2000])])
    return np.ptp(result.trace["log_posterior"][:2000] - logs)


@pytest.mark.parametrize(
    ("multiplicity", "split_merge"), [("clonal", True), ("clonal", False), ("any", True)]
)
def test_samples_share_a_multiplicity(multiplicity, split_merge):
    assert_exact(replace(GAINS, multiplicity=multiplicity), split_merge=split_merge)


@pytest.mark.parametrize(("multiplicity", "split_merge"), [("one", False), ("clonal", True), ("any", True)])
def test_loss_with_an_allele(multiplicity, split_merge):
    tumour = Tumour(LOST_ALT, LOST_DEPTH, LOSSES, multiplicity=multiplicity, allele_loss=True)
    assert_exact(tumour, SPIKES, position_prior="spiked", split_merge=split_merge)


@pytest.mark.parametrize("precision", [None, 15])
def test_censoring(precision):
    assert_exact(
        Tumour(CALLED_ALT, CALLED_DEPTH, precision=precision, least_called=3, censored_at_depth=[20, 14])
    )


def test_the_spiked_prior_on_vafs():
    alt, depth = [[0, 6], [0, 5], [1, 4], [2, 7], [0, 3]], [[8, 6], [5, 5], [9, 5], [7, 7], [6, 6]]
    assert_exact(Tumour(alt, depth), SPIKES, position_prior="spiked")


def test_haploid_vafs():
    alt, depth = [[5, 2], [9, 5], [3, 3], [10, 8], [6, 1]], [[12, 10], [11, 12], [13, 9], [10, 12], [12, 8]]
    assert_exact(Tumour(alt, depth, haploid=[False, True, False, True, True]))


@pytest.mark.parametrize("kind", LABELS)
@pytest.mark.parametrize(("precision", "error"), [(None, 1e-6), (25, 0.02)], ids=["conjugate", "grid"])
def test_one_background(kind, precision, error):
    tumour = Tumour(MIXED_ALT, MIXED_DEPTH, precision=precision)
    assert assert_exact_with_backgrounds(tumour, [kind], split_merge=kind != "noise") < error


@pytest.mark.parametrize(("split_merge", "cap"), [(True, 8), (False, 8), (True, 2), (True, 1)])
def test_all_backgrounds(split_merge, cap):
    tumour = Tumour(MIXED_ALT[:4], MIXED_DEPTH[:4])
    assert assert_exact_with_backgrounds(tumour, LABELS, cap=cap, split_merge=split_merge) < 1e-6


@pytest.mark.parametrize("split_merge", [True, False])
def test_everything_at_once(split_merge):
    alt, depth = [[3, 0], [3, 2], [0, 2], [5, 4]], [[12, 0], [12, 9], [0, 9], [12, 9]]
    extensions = {
        "multiplicity": "clonal",
        "allele_loss": True,
        "precision": 25,
        "censored_at_depth": [12, 9],
    }
    tumour = Tumour(alt, depth, MIXED_COPIES, **extensions)
    assert_exact_with_backgrounds(tumour, LABELS, SPIKES, position_prior="spiked", split_merge=split_merge)


def test_log_posterior_is_that_of_the_labels_and_the_genotypes(monkeypatch):
    """On the finest grid, since the usual one's points miss the edge of the clonal range by a little."""
    monkeypatch.setattr(CountsModel, "_grid_size", lambda self, rows: 1024)
    tumour = Tumour(LOST_ALT, LOST_DEPTH, LOSSES, multiplicity="any", allele_loss=True)
    data, settings = data_and_settings(tumour, germline="on", burn_in=0, iterations=40)
    model = select(data, sampler.Settings(**settings))
    chain, algorithm, genotypes = Chain.first(model, 0), workspace(model), model.genotypes()
    [(germline, _)], logs, seen = tumour.backgrounds(["germline"], ()).values(), [], set()
    while chain.iteration < chain.end:
        chain = chain.advanced(algorithm, 1, 1)
        labels, held = chain.state.labels, np.isin(genotypes.genotype_of_entry, algorithm.model.genotypes)
        given = np.empty(data.shape, int)
        given[genotypes.items[held], genotypes.samples[held]] = genotypes.entry_multiplicities[held]
        marginal, outside = tumour.marginal(given), labels == LABELS["germline"]
        clusters = [np.flatnonzero(labels == k) for k in range(chain.state.clusters)]
        logs.append(
            exact.log_v(5, len(clusters), SHAPE, RATE)
            + sum(marginal(rows) + gammaln(len(rows)) for rows in clusters)
            + germline[outside].sum()
            + gammaln(outside.sum() + 1)
        )
        seen |= {*given[~outside].ravel(), *labels[outside]}
    assert seen == {0, 1, 2, LABELS["germline"]}
    assert np.ptp(logs) > 3
    assert np.ptp(chain.draws.trace["log_posterior"] - logs) < 0.01
