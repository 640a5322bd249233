import pytest

from sampler import InputError
from sampler.formats.expression import read_experiment, read_signatures
from sampler.formats.text.source import Upload


def files(texts):
    return [Upload(name, text.encode()) for name, text in texts.items()]


@pytest.mark.parametrize(
    "texts",
    [
        {"a.tsv": "signature\tgene\nup\tMX1\ndown\t007\nup\tOAS1\n"},
        {"a.csv": '"","Gene symbol","Gene set"\n"1","MX1","up"\n"2","OAS1","up"\n"3","007","down"\n'},
        {"a.gmt": "up\tabout it\tMX1\tOAS1\r\ndown\t\t007\t\r\n\r\n"},
        {"up.txt": "gene\nMX1 \n\nOAS1", "lists/down.grp": "# a comment\n007\n"},
    ],
)
def test_every_layout_of_gene_lists(texts):
    assert read_signatures(files(texts)) == {"up": ["MX1", "OAS1"], "down": ["007"]}


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ({"a.tsv": "up\tMX1\nup\tOAS1\n"}, "Name two of them signature and gene"),
        ({"a.csv": "signature,gene\nup,MX1\n,OAS1\n"}, "line 3: the gene has no signature"),
        ({"a.txt": "\n"}, "lists no genes"),
        ({"a.gmt": "up about MX1 OAS1\n"}, "Put tabs"),
        ({"up.txt": "MX1\n", "a.gmt": "up\t\tOAS1\n"}, "defined twice"),
    ],
)
def test_bad_gene_lists(texts, message):
    with pytest.raises(InputError, match=message):
        read_signatures(files(texts))


def test_annotations_are_not_samples_and_names_keep_their_zeros():
    matrix = "gene,about,Length,01005,02020\n007,x,900,1.5,2\n12,y,800,3,NA\n"
    study = read_experiment(*files({"m.csv": matrix, "s.csv": "id,sex,arm\n02020,F,T\n01005,M,B\n"}))
    assert study.expression.fillna(0).to_dict() == {
        "01005": {"007": 1.5, "12": 3},
        "02020": {"007": 2, "12": 0},
    }
    assert "about, Length" in study.notes[-1]
    assert study.groups("B").to_dict() == {"01005": "B", "02020": "T"}
    with pytest.raises(InputError, match="--group-column"):
        study.groups("healthy")
