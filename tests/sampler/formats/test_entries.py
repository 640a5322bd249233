import pytest
from hypothesis import given
from hypothesis import strategies as st

from sampler.formats.text import entries


@given(st.floats(allow_nan=False))
def test_a_float_survives_either_decimal_mark(value):
    assert entries.number(repr(value), None, whole=False) == value
    assert entries.number(repr(value).replace(".", ","), ",", whole=False) == value


@pytest.mark.parametrize(
    ("cell", "decimal", "whole", "value"),
    [
        ("1,234", ",", False, 1.234),
        ("1,234", ".", False, 1234),
        ("1,234", None, True, 1234),
        ("1.234", ",", True, 1234),
        ("0,234", None, False, 0.234),
        ("1.234,5", None, False, 1234.5),
        ("1,234,567", None, False, 1234567),
    ],
)
def test_the_file_settles_what_a_mark_means(cell, decimal, whole, value):
    assert entries.number(cell, decimal, whole) == value


@pytest.mark.parametrize("cell", ["1_000", "12%", "<5", "1,2,3", "1 2", "e5", "+", "3/4"])
def test_near_numbers_are_refused(cell):
    with pytest.raises(ValueError, match="is not a number"):
        entries.number(cell, None, whole=True)


@pytest.mark.parametrize(
    ("column", "mark"),
    [(["1,234", "0,5"], ","), (["1,234", "0.5"], "."), (["1,234", "7", "."], None), (["0,5", "0.5"], None)],
)
def test_decimal_mark(column, mark):
    assert entries.decimal_mark(column) == mark
