import numpy as np
import pandas as pd
import pytest

from sampler import InputError
from sampler.signatures import example
from sampler.signatures.summary import summarise

GROUPS = pd.Series(["well", "well", "well", "ill"], list("abcd"))
ROWS = {
    "g1": [1, 2, 3, 6],
    "g2": [10, 20, 30, 40],
    "g3": [7, 5, 3, np.nan],
    "flat": [4, 4, 9, 1],
    "sparse": [1, np.nan, 2, 3],
}
MATRIX = pd.DataFrame(ROWS, GROUPS.index).T


def test_a_case_worked_by_hand():
    lists = {"s": [*ROWS, "g1", "gone"], "pair": ["g1", "g3"], "lone": ["g1", "gone"]}
    summary = summarise(MATRIX, lists, GROUPS[::-1], "well", transform=False)
    data = summary.data
    assert list(data.samples) == ["s", "pair"]
    assert data.values[:, 0] * 1.4826 == pytest.approx([-1 / 3, 0, 1 / 3, 3])
    assert data.variances[:, 0] * 1.4826**2 == pytest.approx([4 / 9, 0, 4 / 9, 1])
    assert np.isnan(data.values[3, 1])
    assert list(summary.genes["status"][3:6]) == ["zero MAD", "too few control values", "absent"]
    assert "lone: 1 of 2 genes are usable; absent: gone; it is left out" in data.notes[-1]
    assert summary.groups.equals(GROUPS)


def test_calibration_does_not_give_tied_controls_a_spread():
    expression, signatures, groups, _ = example.simulate(genes=500, samples=20)
    expression.loc["gene00001", groups == "healthy"] = 100
    assert summarise(expression, signatures, groups, "healthy").genes["status"][0] == "zero MAD"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"control": "healthy"}, r"groups are: well \(3\), ill \(1\)"),
        ({"control": "ill"}, "at least 3 samples"),
        ({"groups": GROUPS.replace("ill", "Well")}, "Spell them alike"),
        ({"signatures": {"s": ["TP53", "MYC"]}}, "names its genes like 'g1'"),
        ({"expression": MATRIX.rename({"g3": "g1"})}, "more than one row for 'g1'"),
        ({"expression": MATRIX.replace(40, -np.inf)}, "Gene 'g2', sample 'd'"),
        ({"expression": MATRIX.assign(d=np.nan)}, "'d' has no values"),
    ],
)
def test_refusals(change, message):
    given = {"expression": MATRIX, "signatures": {"s": ["g1", "g2"]}, "groups": GROUPS, "control": "well"}
    with pytest.raises(InputError, match=message):
        summarise(**given | change, transform=False)
