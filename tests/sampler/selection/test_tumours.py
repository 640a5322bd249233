"""Tumours from a simulator that does not share the model's assumptions get their true clones by default."""

import pandas as pd
import pytest

import sampler
from sampler.mcmc.workspace import workspace
from sampler.models.backgrounds import Background
from sampler.models.counts.binomial import Binomial
from sampler.selection import select
from tests import tumours

QUICK = {"iterations": 300, "chains": 1}


def simulated(kind, seed=1):
    return tumours.simulator().simulate(tumours.simulator().KINDS[kind], seed)


@pytest.mark.parametrize(
    ("kind", "backgrounds"),
    [
        ("plain", []),
        ("doubled-one", []),
        ("private-changes", []),
        ("called-only", []),
        ("purity-high", []),
        ("purity-absent", []),
        ("tail-one", ["neutral tail"]),
        ("artefacts", ["germline", "noise"]),
        ("everything", ["neutral tail", "germline", "noise"]),
    ],
)
def test_the_clones_are_right_and_only_the_true_backgrounds_are_used(shared, kind, backgrounds):
    tumour = simulated(kind)
    result = sampler.fit(tumours.read(tumour), **QUICK)
    score, summary = tumours.score(tumour, result), result.summary()
    assert score["right"] and score["purity_error"] < 0.03
    assert [each["name"] for each in summary["backgrounds"]] == backgrounds
    assert bool(summary["likelihood"]["censored_below"]) == (kind == "called-only")
    assert summary["likelihood"]["precision"] is None


def test_a_given_purity_can_be_held(shared):
    data = tumours.read(simulated("purity-low"))
    assert select(data, sampler.Settings(purity_check="off")).selection.purity == tuple(data.purity)


def test_with_every_extension_off_the_model_is_the_papers(shared):
    off = dict.fromkeys(["copy_number", "tail", "germline", "noise"], "off")
    settings = sampler.Settings(**off, uncalled="unmeasured", overdispersion="none", position_prior="uniform")
    likelihood = workspace(select(tumours.read(simulated("everything")), settings)).model
    assert isinstance(likelihood, Binomial) and (likelihood.a, likelihood.b) == (1, 1)


def test_the_lung_tumour_has_one_clone_and_its_published_tail(shared):
    [path] = (shared / "data" / "lung-tail").glob("*.tsv")
    result = sampler.fit(sampler.read(path), **QUICK)
    published = pd.read_csv(path, sep="\t")["published"] == "Tail"
    assert result.labels.max() == 1
    assert ((result.estimate == Background.TAIL) == published).mean() > 0.9
