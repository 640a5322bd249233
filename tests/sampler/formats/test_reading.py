import csv
import gzip
import io
import re

import numpy as np
import pytest

import sampler
from sampler import InputError
from sampler.formats.text import source
from sampler.formats.text.source import Upload

ALT = "id,A,B\nm1,1,20\nm2,0,3\nm3,12,7\n"
DEPTH = "id,A,B\nm1,30,40\nm2,25,35\nm3,50,45\n"
VALUES = "id,x,y\na,-1.5,0.25\nb,2.125,1e-3\nc,0.5,3\n"


def read(first, second, role="depth"):
    return sampler.read(Upload("one.csv", first.encode()), **{role: Upload("two.csv", second.encode())})


def assert_usual(data, ids=("m1", "m2", "m3"), samples=("A", "B")):
    assert list(data.ids) == list(ids)
    assert list(data.samples) == list(samples)
    assert data.alt.tolist() == [[1, 20], [0, 3], [12, 7]]
    assert data.depth.tolist() == [[30, 40], [25, 35], [50, 45]]


def with_column(text, position, *column):
    rows = [line.split(",") for line in text.splitlines()]
    return "".join(
        ",".join([*row[:position], cell, *row[position:]]) + "\n"
        for row, cell in zip(rows, column, strict=True)
    )


def without_ids(text):
    return re.sub(r"(?m)^\w+,", "", text)


FORMS = {
    "tabs": lambda text: text.replace(",", "\t"),
    "semicolons": lambda text: text.replace(",", ";"),
    "pipes": lambda text: text.replace(",", "|"),
    "aligned with spaces": lambda text: text.replace(",", "    ").replace("\n", " \n "),
    "space after comma": lambda text: text.replace(",", ", "),
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "BOM": lambda text: "\ufeff" + text,
    "no last newline": str.rstrip,
    "all quoted": lambda text: re.sub(r"(\w+)", r'"\1"', text),
    "R write.table": lambda text: re.sub(r"([A-Za-z]\w*)", r'"\1"', text[3:]).replace(",", " "),
    "R short header with tabs": lambda text: text[3:].replace(",", "\t"),
    "unnamed index": lambda text: text[2:],
    "R write.csv row numbers": lambda text: with_column(text, 0, '""', "1", "2", "3"),
    "empty lines": lambda text: "\n" + text.replace("\n", "\n\n"),
    "empty rows": lambda text: text.replace("\n", "\n,,\n"),
    "trailing separators": lambda text: text.replace("\n", ",\n"),
    "trailing separators below the header": lambda text: re.sub(r"(\d)\n", r"\1,\n", text),
    "trailing separator in the header": lambda text: text.replace("\n", ",\n", 1),
    "empty first column": lambda text: with_column(text, 0, "", "", "", ""),
    "title": lambda text: "Reads of patient 7\n" + text,
    "title with a comma": lambda text: "Reads, patient 7\n\n" + text,
    "title padded by a spreadsheet": lambda text: "Table 2,,\n,,\n" + text,
    "comments": lambda text: "# made by, a, script\n" * 200 + text + "# the end\n",
    "whole numbers with a point": lambda text: re.sub(r",(\d+)", r",\1.0", text),
    "ids last": lambda text: with_column(without_ids(text), 2, "id", "m1", "m2", "m3"),
    "position": lambda text: with_column(text, 2, "pos", "5", "1", "9"),
    "notes": lambda text: with_column(text, 3, "note", '"a, b"', "", '"two\nlines"'),
    "flags": lambda text: with_column(text, 1, "driver", "TRUE", "FALSE", "FALSE"),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("changed", ["alt", "depth", "both"])
def test_the_form_of_a_file_does_not_matter(form, changed):
    alt = ALT if changed == "depth" else FORMS[form](ALT)
    depth = DEPTH if changed == "alt" else FORMS[form](DEPTH)
    assert_usual(read(alt, depth))


def test_rows_and_columns_are_matched_by_name():
    assert_usual(read(ALT, "B,id,A\n45,m3,50\n40,m1,30\n35,m2,25\n"))


def test_column_names_match_across_case_and_r_mangling():
    assert_usual(read(ALT.replace("A", "LiM 1"), DEPTH.replace("A", "lim.1")), samples=["LiM 1", "B"])


@pytest.mark.parametrize("name", ["id", "probe", ""])
@pytest.mark.parametrize("position", [0, 2])
@pytest.mark.parametrize("ids", [("001", "002", "010"), ("1001", "1002", "1010"), ("NA", "1e3", "TRUE")])
def test_ids_stay_text(name, position, ids):
    alt, depth = (
        with_column(without_ids(text), position if name else 0, name, *ids) for text in (ALT, DEPTH)
    )
    header, *rows = depth.splitlines()
    assert_usual(read(alt, "\n".join([header, *rows[::-1]])), ids)


def test_an_item_named_like_a_comment_is_kept():
    data = read(*(text.replace("m2", "# 2") for text in (ALT.replace("0,3", "0,"), DEPTH)))
    assert list(data.ids) == ["m1", "# 2", "m3"]


def test_samples_may_be_named_by_numbers():
    alt, depth = (text.replace("A,B", "01005,14") for text in (ALT, DEPTH))
    assert_usual(read(alt, depth), samples=["01005", "14"])


def test_the_locus_names_a_row_that_has_no_id():
    def annotated(text):
        text = with_column(without_ids(text), 0, "#CHROM", "1", "1", "2")
        return with_column(with_column(text, 1, "POS", "7", "8", "7"), 2, "ID", ".", ".", "rs1")

    assert_usual(read(annotated(ALT), annotated(DEPTH)), ["1_7", "1_8", "2_7"])


def test_rows_without_names_are_numbered():
    assert_usual(read(without_ids(ALT), without_ids(DEPTH)), ["1", "2", "3"])


def test_numbers_that_both_files_share_are_an_annotation():
    assert_usual(read(*(with_column(text, 2, "quality", "60", "NA", "7") for text in (ALT, DEPTH))))


@pytest.mark.parametrize("cell", ["0", "NA", ""])
def test_a_sample_without_reads_is_kept(cell):
    data = read(*(with_column(text, 3, "C", cell, cell, cell) for text in (ALT, DEPTH)))
    assert list(data.samples) == ["A", "B", "C"]
    assert not data.depth[:, 2].any()


@pytest.mark.parametrize("cell", ["", "NA", "n/a", "N/a", " NaN ", ".", "#N/A"])
def test_a_missing_cell_has_depth_zero(cell):
    data = read(ALT.replace("m2,0,3", f"m2,0,{cell}"), DEPTH)
    assert data.depth.tolist() == [[30, 40], [25, 0], [50, 45]]


@pytest.mark.parametrize("header", ["id,A", ",A", "A"])
def test_one_row_and_one_sample(header):
    data = read(f"{header}\nm1,5\n", f"{header}\nm1,5\n")
    assert (list(data.ids), list(data.samples), data.alt.tolist()) == (["m1"], ["A"], [[5]])


@pytest.mark.parametrize("cell", ['"1,200"', "1 200", "1\u00a0200", "1'200", "1.2E+03"])
def test_thousands_in_counts(cell):
    assert read(ALT, DEPTH.replace("40", cell)).depth[0, 1] == 1200


@pytest.mark.parametrize(
    "text",
    [
        VALUES,
        VALUES.replace(",", ";").replace(".", ","),
        VALUES.replace(",", "\t").replace(".", ","),
        re.sub(r"(-?\d)\.(\d+)", r'"\1,\2"', VALUES),
        VALUES.replace("-", "\u2212"),
    ],
)
def test_spellings_of_measurements(text):
    data = read(text, "id,x,y\na,1,2\nb,3,4\nc,0,0.5\n", "std_errors")
    assert data.values.tolist() == [[-1.5, 0.25], [2.125, 0.001], [0.5, 3]]
    assert data.variances.tolist() == [[1, 4], [9, 16], [0, 0.25]]


@pytest.mark.parametrize(
    ("alt", "depth", "message"),
    [
        (ALT.replace("12", "l2"), DEPTH, "one.csv, row 'm3', column 'A': 'l2' is not a number"),
        (ALT.replace("12", "x"), DEPTH.replace("50", "x"), "one.csv, row 'm3', column 'A': 'x' is not a"),
        (re.sub(r"(\d)\n", r"\1%\n", ALT), DEPTH, "one.csv, row 'm1', column 'B': '20%' is not a number"),
        (re.sub(r"\d+\n", "TRUE\n", ALT), DEPTH, "one.csv, row 'm1', column 'B': 'TRUE' is not a number"),
        (ALT.replace("12", "51"), DEPTH, "one.csv, row 'm3', column 'A': 51 variant reads are more than"),
        (ALT.replace("12", "0.4"), DEPTH, "one.csv, row 'm3', column 'A': 0.4 is not a whole number"),
        (ALT, DEPTH.replace("35", "-1"), "two.csv, row 'm2', column 'B': -1 is negative"),
        (ALT, DEPTH.replace("m2", "m9"), "one.csv has row 'm2', which two.csv lacks; it has 'm9' instead"),
        (ALT, DEPTH.replace("B", "C"), "one.csv has column 'B', which two.csv lacks"),
        (ALT, with_column(DEPTH, 1, "C", "1", "x", "3"), "two.csv has column 'C', which one.csv lacks"),
        (ALT.replace("m3", "m1"), DEPTH, "one.csv, lines 2 and 4, column 'id': both rows are named 'm1'"),
        (ALT.replace("B", "A"), DEPTH, "one.csv has more than one column named 'A'"),
        (ALT.replace("B", ""), DEPTH, "one.csv, column 3: it has values but no name"),
        (ALT.replace("m2", ""), DEPTH, "one.csv, line 3, column 'id': it is empty"),
        (ALT.replace("m2,0,3", "m2,3"), DEPTH, "one.csv, line 3, row 'm2': 2 entries under a header of 3"),
        (ALT.replace("m1,1", "m1,1,1"), DEPTH, "one.csv, line 2, row 'm1': 4 entries under a header of 3"),
        (ALT.replace("m3", '"m3'), DEPTH, "one.csv cannot be split into entries"),
        (ALT + "Total,13,30\n", DEPTH + "Total,105,120\n", "row 'Total': it is the sum of the rows above"),
        (ALT[7:], DEPTH[7:], "one.csv: numbers stand where the header should"),
        (ALT, without_ids(DEPTH), "one.csv names its rows in column 'id', but two.csv does not"),
        (without_ids(ALT), without_ids(DEPTH) + "1,2\n", "one.csv has 3 rows but two.csv has 4"),
        (ALT, DEPTH.replace("40", "1.000"), "'1.000' may have a decimal point or a thousands separator"),
        (",A,B\na,x,y\nb,1,2\n", ",A,B\na,x,y\nb,3,4\n", "one.csv, row 'a', column 'A': 'x' is not"),
        ("id,A,B\na,1,x\nb,1,y\nc,1,3\n", "id,A,B\na,2,x\nb,2,y\nc,2,5\n", "row 'a', column 'B': 'x'"),
        (ALT, ALT, "hold the same numbers"),
        ("", DEPTH, "one.csv has no rows"),
        ("id,A,B\n", DEPTH, "one.csv has no rows"),
        ("Title\nid,A,B\n,,\n", DEPTH, "one.csv has no rows"),
        ("id,gene\nm1,TP53\n", "id,gene\nm1,TP53\n", "one.csv has no column of numbers"),
        (
            with_column(ALT, 1, "pos", "1", "2", "3"),
            with_column(DEPTH, 1, "pos", "1", "2", "4"),
            "two.csv, row 'm3', column 'pos': 4 differs from 3",
        ),
    ],
)
def test_bad_counts_are_refused_with_the_place(alt, depth, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read(alt, depth)


@pytest.mark.parametrize("row", [0, 150, 2_999])
def test_one_bad_cell_anywhere_in_a_long_column_is_an_error(row):
    alt = "id,A,B\n" + "".join(f"m{i},{'?' if i == row else 1},2\n" for i in range(3_000))
    depth = "id,A,B\n" + "".join(f"m{i},9,9\n" for i in range(3_000))
    with pytest.raises(InputError, match=f"row 'm{row}', column 'A'"):
        read(alt, depth)


@pytest.mark.parametrize("role", ["variances", "std_errors"])
def test_a_negative_uncertainty_is_shown_as_written(role):
    with pytest.raises(InputError, match=re.escape("two.csv, row 'b', column 'x': -3 is negative")):
        read(VALUES, "id,x,y\na,1,2\nb,-3,4\nc,1,1\n", role)


def test_an_ambiguous_comma_is_not_guessed():
    with pytest.raises(InputError, match="'1,234' may have a decimal comma or a thousands separator"):
        read("id;x\na;1,234\nb;2,500\n", "id;x\na;1\nb;2\n", "variances")


def test_paths_and_gzip(tmp_path):
    (tmp_path / "alt").write_bytes(gzip.compress(ALT.encode()))
    (tmp_path / "d.csv").write_text(DEPTH)
    assert_usual(sampler.read(tmp_path / "alt", depth=str(tmp_path / "d.csv")))
    with pytest.raises(InputError, match=r"absent\.csv cannot be opened"):
        sampler.read(tmp_path / "alt", depth=tmp_path / "absent.csv")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (ALT.encode("utf-16"), "not a table in UTF-8"),
        (ALT.replace("m2", "é").encode("latin-1"), "line 3: this is not a table in UTF-8"),
        (gzip.compress(ALT.encode())[:-9], "damaged or unfinished gzip"),
        (gzip.compress(ALT.encode() * 100), "above the limit"),
    ],
    ids=["utf-16", "latin-1", "truncated", "too large"],
)
def test_bytes_that_are_not_a_table(content, message, monkeypatch):
    monkeypatch.setattr(source, "MAX_BYTES", 1_000)
    with pytest.raises(InputError, match=message):
        sampler.read(Upload("one", content), depth=Upload("two", DEPTH.encode()))


@pytest.mark.parametrize("name", ["depth.csv", "PD1_NR.tsv", "phredcoverage.txt"])
def test_a_file_name_may_say_that_it_is_the_depth(name):
    assert_usual(sampler.read(Upload(name, DEPTH.encode()), Upload("reads.csv", ALT.encode())))


def test_the_kind_of_uncertainty_is_never_guessed():
    values, other = Upload("values.csv", VALUES.encode()), Upload("errors.csv", DEPTH.encode())
    with pytest.raises(InputError, match="do not say which file is which"):
        sampler.read(values, other)
    with pytest.raises(InputError, match="needs a second file"):
        sampler.read(values)
    with pytest.raises(InputError, match="only one of"):
        sampler.read(values, variances=other, std_errors=other)
    with pytest.raises(InputError, match="Too many files"):
        sampler.read(values, values, variances=other)


PAIRS = {
    "gwas/{}.tsv": ("values", "variances", "\t", (45, 13), "Ank.Spond International"),
    "liver-indels/{}.csv": ("alt", "depth", ",", (2_092, 15), "chr1_1003011_GTTCCTGCCCC_G"),
    "liver-simulated/{}.csv.gz": ("alt", "depth", ",", (47_075, 15), "m0"),
    "microdissections/PD45567_{}.tsv": ("NV", "NR", "\t", (39_741, 25), "10_100056052_G_A"),
    "microdissections/PD45567_snv_{}_filtered_all.txt": ("NV", "NR", " ", (2_094, 23), "10_100119282_G_T"),
    "pancreas/Pam03_1-10_{}.txt": (
        "mutant_reads",
        "phredcoverage",
        "\t",
        (96, 11),
        "chr22q11.22_23243367_T>C",
    ),
}


@pytest.mark.parametrize("pattern", PAIRS)
def test_public_pairs_agree_with_their_raw_text(shared, pattern):
    *parts, separator, shape, first_id = PAIRS[pattern]
    paths = [shared / "data" / pattern.format(part) for part in parts]
    data = sampler.read(*paths, **({} if "values" in parts else {"sex": "male"}))
    assert (data.shape, data.ids[0]) == (shape, first_id)
    matrices = (data.alt, data.depth) if isinstance(data, sampler.Counts) else (data.values, data.variances)
    for path, matrix in zip(paths, matrices, strict=True):
        content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        rows = csv.reader(io.StringIO(content.decode(), newline=None), delimiter=separator)
        header, *body = (row[-shape[1] :] for row in rows)
        assert list(data.samples) == header
        np.testing.assert_allclose(matrix, [[float(cell) for cell in row] for row in body], rtol=1e-14)


def test_a_thousand_written_with_a_point_is_caught_far_down():
    alt = "id,A\n" + "".join(f"m{i},1\n" for i in range(500))
    with pytest.raises(InputError, match=re.escape("row 'm499', column 'A': '1.000' may have")):
        read(alt, alt.replace(",1\n", ",9\n").replace("m499,9", "m499,1.000"))


@pytest.mark.parametrize(
    ("first", "second", "variance"), [("beta.tsv", "SE.tsv", 900), ("values.tsv", "variances.tsv", 30)]
)
def test_a_file_name_may_say_what_the_uncertainty_is(first, second, variance):
    data = sampler.read(Upload(first, ALT.encode()), Upload(second, DEPTH.encode()))
    assert data.variances[0, 0] == variance


@pytest.mark.parametrize("names", [("values.tsv", "var.tsv"), ("se.tsv", "variances.tsv")])
def test_names_without_one_meaning_say_nothing(names):
    with pytest.raises(InputError, match="do not say which file is which"):
        sampler.read(*map(Upload, names, (ALT.encode(), DEPTH.encode()), strict=True))


def test_a_header_that_looks_like_a_locus_is_still_a_header():
    data = read("X,1,2,3\nm1,1,2,3\n", "X,1,2,3\nm1,9,9,9\n")
    assert (list(data.ids), list(data.samples)) == (["m1"], ["1", "2", "3"])
