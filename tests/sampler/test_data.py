import re

import numpy as np
import pandas as pd
import pytest

from sampler import CopyNumber, Counts, InputError, Measurements


def test_arrays_are_numbered_and_one_dimension_is_one_sample():
    data = Counts([1, 2, 3], [4, 5, 6])
    assert (list(data.ids), list(data.samples)) == (["1", "2", "3"], ["sample 1"])
    assert data.alt.tolist() == [[1], [2], [3]]


def test_frames_are_matched_by_name():
    alt = pd.DataFrame([[1, 2], [3, 4]], ["m", "n"], ["A", "B"])
    data = Counts(alt, (10 * alt).iloc[::-1, ::-1])
    assert data.depth.tolist() == [[10, 20], [30, 40]]
    assert data.roster.to_dict() == {"m": "", "n": ""}


def test_a_missing_count_has_no_depth_and_no_vaf():
    data = Counts([[np.nan, 0, 5]], [[10, 10, np.nan]])
    assert (data.alt.tolist(), data.depth.tolist()) == ([[0, 0, 0]], [[0, 10, 0]])
    np.testing.assert_array_equal(data.values, [[np.nan, 0, np.nan]])
    assert data.variances[0, 1] > 0


def test_a_missing_or_infinitely_uncertain_measurement_is_missing():
    data = Measurements([[np.nan, 2, 3]], [[1, np.inf, 0]])
    np.testing.assert_array_equal(data.values, [[np.nan, np.nan, 3]])
    np.testing.assert_array_equal(data.variances, [[np.nan, np.nan, 0]])


def test_a_missing_entry_takes_its_locus_s_copy_number_and_its_sample_s_purity():
    given = CopyNumber([[3, np.nan], [1, 2]], [[0, np.nan], [1, 1]], purity=[[0.5, np.nan], [0.5, 0.7]])
    data = Counts([[4, 0], [4, 4]], [[9, 0], [9, 9]], given)
    assert (data.copy_number.major[0, 1], data.copy_number.minor[0, 1]) == (3, 0)
    assert data.purity.tolist() == [0.5, 0.7]


def test_a_purity_that_is_not_given_is_unknown():
    data = Counts([[4, 4]], [[9, 9]], CopyNumber(purity={"sample 2": 0.6}))
    np.testing.assert_array_equal(data.purity, [np.nan, 0.6])


def test_what_is_known_of_each_mutation_is_matched_by_name():
    alt = pd.Series([1, 2, 3], ["m", "n", "o"])
    chromosomes = pd.Series({"o": "X", "n": None, "m": "7"})
    data = Counts(alt, 10 * alt, haploid=chromosomes == "X", chromosomes=chromosomes)
    assert (data.haploid.tolist(), data.chromosomes.tolist()) == ([False, False, True], ["7", "", "X"])
    with pytest.raises(InputError, match="haploid must have one value for each of the 3"):
        Counts(alt, 10 * alt, haploid=[True, False])
    with pytest.raises(InputError, match="row 'o', which haploid lacks"):
        Counts(alt, 10 * alt, haploid=pd.Series(True, ["m", "n", "p"]))


def test_data_do_not_share_the_callers_memory():
    values = np.ones((2, 2))
    data = Measurements(values, values)
    values[:] = 7
    assert (data.values == 1).all()


@pytest.mark.parametrize(
    ("kind", "first", "second", "message"),
    [
        (Counts, [1, 9], [5, 5], "alt, row '2', column 'sample 1': 9 variant reads are more than"),
        (Counts, [-1, -1], [5, 5], "2 cells have this fault"),
        (Counts, [0.5], [5], "0.5 is not a whole number"),
        (Counts, [1], [2**40], "above the limit"),
        (Counts, ["x"], [5], "'x' is not a number"),
        (Counts, [0], [0], "depth has no reads"),
        (Counts, [], [], "alt has no rows"),
        (Counts, [1, 2], [[5, 5]], "alt has shape (2, 1) but depth has shape (1, 2)"),
        (Counts, np.ones((2, 2, 2)), [1], "alt is not a table"),
        (Counts, pd.Series([1, 2], ["m", "m"]), [5, 5], "more than one row named 'm'"),
        (Counts, pd.Series([1], ["m"]), pd.Series([5], ["n"]), "alt has row 'm', which depth lacks"),
        (Measurements, [1.0], [-2.0], "variances, row '1', column 'sample 1': -2 is negative"),
        (Measurements, [np.inf], [1], "inf is not finite"),
        (Measurements, [1.0], [np.nan], "stands beside a value"),
        (Measurements, [np.nan], [1], "values has no values"),
    ],
)
def test_bad_data_are_refused(kind, first, second, message):
    with pytest.raises(InputError, match=re.escape(message)):
        kind(first, second)
