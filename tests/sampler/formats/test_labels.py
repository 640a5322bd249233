import pandas as pd
import pytest

from sampler import InputError
from sampler.formats.layouts.labels import read_labels
from sampler.formats.text.source import Upload

IDS = pd.Index(["01005", "1_200", "c"])


def read(text):
    return read_labels(Upload("labels.csv", text.encode()), IDS)


def test_labels_are_matched_by_name_and_strays_are_reported():
    labels = read("\ufeffdrug,sample,stage\r\nNone,c,01\r\nNA,01005,2\r\nx,stray,3\r\nNone,c,01\r\n")
    assert labels.table.fillna("?").to_dict("index") == {
        "01005": {"drug": "?", "stage": "2"},
        "c": {"drug": "None", "stage": "01"},
    }
    assert labels.notes == (
        "In labels.csv but not in the data: stray.",
        "In the data but not in labels.csv: 1_200.",
    )


def test_a_locus_in_two_columns():
    assert read("chrom,pos,gene\n1,200,TP53\n2,200,MYC\n").table.to_dict() == {"gene": {"1_200": "TP53"}}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,group\n1005,a\nc,b\n", "has '1005' where the data have '01005'"),
        ("id,group\nX01005,a\nc,b\n", "has 'X01005' where"),
        ("id,group\nc,a\nc,b\n", "disagree about 'c'"),
        ("id,group\nx,a\ny,b\n", "names none of the items"),
        ("c,a\n01005,b\n", "Add a header"),
        ("id\nc\n01005\n", "has no labels"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(InputError, match=message):
        read(text)
