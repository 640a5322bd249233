import json

import numpy as np
import pytest

import sampler
from sampler import CopyNumber, Counts, simulate
from sampler.formats import results
from sampler.formats.findings import findings
from sampler.posterior.clones import crowding

CHROMOSOMES = np.array([*map(str, range(1, 23)), "X"])


def fitted(vafs, sizes, copy_number=None, chromosomes="", **settings):
    """Clusters of these sizes at these VAFs, at 400x."""
    alt = np.random.default_rng(1).binomial(400, np.repeat(vafs, sizes, axis=0))
    data = Counts(alt, np.full_like(alt, 400), copy_number, chromosomes=chromosomes)
    return sampler.fit(data, iterations=300, overdispersion="none", **settings)


def statuses(result):
    return result.clones.groupby("cluster")["status"].agg(list).tolist()


@pytest.mark.parametrize("copy_number", [None, CopyNumber(purity=[0.8, 0.4])])
def test_clones_are_judged_against_the_trunk_which_need_not_be_the_largest(copy_number):
    result = fitted([[0.2, 0], [0.4, 0.2], [0.1, 0.2]], [120, 80, 60], copy_number)
    assert statuses(result) == [["subclonal", "absent"], ["clonal", "clonal"], ["subclonal", "clonal"]]
    assert result.clones["probability"].min() > 0.9
    assert result.clones[["p_clonal", "p_subclonal", "p_absent"]].sum(axis=1).tolist() == pytest.approx(
        [1] * 6
    )
    assert list(result.clusters["trunk"]) == [False, True, False]
    assert findings(result)["Trunk"] == "cluster 2."
    assert findings(result)["Units"].startswith("Positions are " + ("cell" if copy_number else "VAFs"))


def test_a_clone_on_the_threshold_is_in_doubt():
    alt = np.repeat([[200, 200], [180, 40]], [60, 30], axis=0)
    clones = sampler.fit(Counts(alt, np.full_like(alt, 400)), iterations=1000).clones
    assert clones["p_clonal"][2] == pytest.approx(0.5, abs=0.1)


def test_normal_tissue_has_no_trunk():
    result = fitted([[0.3, 0], [0, 0.3]], [60, 40])
    assert statuses(result) == [["present", "absent"], ["absent", "present"]]
    assert result.summary()["trunk"] is None and result.clones["p_clonal"].isna().all()


def test_a_cluster_on_one_chromosome_is_suspect_and_is_not_the_trunk():
    chromosomes = np.r_[np.resize(CHROMOSOMES[:22], 100), ["X"] * 20]
    result = fitted([[0.4], [0.8]], [100, 20], chromosomes=chromosomes)
    reason = "100% of its mutations are on chromosome X, against 0% of the others"
    assert list(result.clusters["note"]) == ["", f"suspect: {reason}"]
    assert result.summary()["trunk"] == 1
    assert findings(result)["Suspect"] == f"cluster 2: {reason}."


def test_scattered_clusters_of_any_size_are_not_suspect():
    rng, labels = np.random.default_rng(1), np.repeat(np.arange(7), [300, 50, 10, 5, 3, 2, 1])
    for shares in rng.dirichlet(np.full(23, 0.3), 100):  # A panel of genes favours a few chromosomes.
        assert not any(crowding(labels, rng.choice(CHROMOSOMES, len(labels), p=shares)))
    for everywhere in ("", "1"):
        assert not any(crowding(labels, np.full(len(labels), everywhere)))


def test_the_files_give_purity_backgrounds_and_each_mutations_own_figures():
    # At purity 0.6 and 2 + 2 copies, one copy in every tumour cell has a VAF of 0.1875.
    vafs, sizes = [[0.375] * 2, [0.1875] * 2, [0.075, 0], [0.5] * 2], [80, 70, 60, 30]
    result = fitted(vafs, sizes, CopyNumber(2, 2, purity=[0.45, np.nan]))
    files = results.files(result)
    summary, own = json.loads(files["summary.json"]), result.fitted.groupby(np.repeat(range(4), sizes))
    assert summary["purity"] == {
        "sample 1": {"given": 0.45, "used": pytest.approx(0.6, abs=0.02)},
        "sample 2": {"given": None, "used": pytest.approx(0.6, abs=0.02)},
    }
    assert summary["backgrounds"] == [{"name": "germline", "size": pytest.approx(30, abs=1)}]
    assert "sample 1 given 0.45, used 0." in findings(result)["Purity"]
    assert list(own["sample 1_multiplicity"].median()[:3]) == [2, 1, 1]
    assert list(own["sample 1_cell_fraction"].median()) == pytest.approx(
        [1, 1, 0.4, np.nan], abs=0.05, nan_ok=True
    )
    assert len(files["clones.tsv"].splitlines()) == 1 + 2 * 2


def test_a_subclonal_mutation_on_two_copies_gets_its_own_fraction_back():
    # Half the cells of a pure sample have 2 + 2 copies with the mutation on two, and the others are diploid.
    alt = np.repeat([1000, 2000], [30, 30])
    data = Counts(alt, np.where(alt == 1000, 3000, 4000), CopyNumber(2, 2, purity=1, error_rate=0))
    result = sampler.fit(data, iterations=300, multiplicity="any", purity_check="off", germline="off")
    doubled = result.fitted[result.fitted["sample 1_multiplicity"] == 2]
    assert list(doubled["sample 1_cell_fraction"]) == pytest.approx([0.5] * 30 + [1] * 30)


def test_the_fit_of_the_model_has_its_own_statement():
    found = findings(fitted([[0.4], [0.1]], [50, 50], max_clusters=1, tail="off"))
    assert (
        found["Model fit"].startswith("doubtful. The notes flag") and "1 cluster as too" in found["Model fit"]
    )
    assert findings(fitted([[0.4], [0.1]], [50, 50]))["Model fit"].startswith("no fault found")


def test_measurements_have_no_clones():
    result = sampler.fit(simulate.three_clusters().data, iterations=100)
    assert result.clones is None and "clones.tsv" not in results.files(result)
    assert list(findings(result)) == ["Units", "Verdict", "Model fit"]
