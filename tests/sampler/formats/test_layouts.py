import gzip
import io
import pickle
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sampler
from sampler import InputError
from sampler.formats.assemble import size
from sampler.formats.reading import describe
from sampler.formats.text import source
from sampler.formats.text.choices import Ambiguous
from sampler.formats.text.delimited import read_table
from sampler.formats.text.source import Upload
from tests.sampler.formats import samples
from tests.sampler.formats.helpers import file, left_out, read, refused

pytestmark = pytest.mark.filterwarnings("ignore::vcfpy.exceptions.VCFPyWarning")

TEXTS = samples.texts()
COUNTS = [
    "alt.csv depth.csv",
    "long.tsv",
    "wide.tsv",
    "diagnosis.tsv relapse.tsv",
    "segments.tsv diagnosis.tsv samples.tsv relapse.tsv",
    "tumour.ssm tumour.params.json",
    "tumour.maf",
    "tumour.vcf",
]
MEASUREMENTS = ["values.tsv variances.tsv", "measurements.csv", "measurements-long.csv"]


def workbook(**sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


def packed(name, form):
    if form == "workbook" and name.endswith(("sv", "maf", "ssm")):
        table = pd.read_csv(io.StringIO(TEXTS[name]), sep="," if name.endswith("csv") else "\t")
        rows = [["Table 1"], [], list(table), *table.to_numpy(object).tolist()]
        return Upload(name + ".xlsx", workbook(Data=rows))
    content = TEXTS[name].encode()
    return Upload(name + ".gz", gzip.compress(content)) if form == "gzip" else Upload(name, content)


def test_the_samples_are_what_their_generator_writes(tmp_path):
    samples.write(tmp_path)
    fresh, kept = (
        {path.name: path.read_text() for path in at.iterdir()} for at in (tmp_path, samples.FOLDER)
    )
    assert kept == fresh
    assert set(kept) == set(" ".join(COUNTS + MEASUREMENTS).split())


@pytest.mark.parametrize("form", ["plain", "gzip", "workbook"])
@pytest.mark.parametrize("names", COUNTS + MEASUREMENTS)
def test_every_layout_gives_the_same_numbers(names, form):
    data = sampler.read(*(packed(name, form) for name in names.split()))
    if names in COUNTS:
        truth, across, fields = samples.tumour(), "sample", {"alt": data.alt, "depth": data.depth}
    else:
        truth, across = samples.traits(), "dimension"
        fields = {"value": data.values, "se": np.sqrt(data.variances)}
    for field, found in fields.items():
        expected = samples.matrix(truth, field, across)
        assert list(data.samples) == list(expected)
        np.testing.assert_allclose(found, expected)


@pytest.mark.parametrize(
    "text",
    [
        "id A_ref A_var A_VAF B_ref B_var B_VAF / m 7 3 30 9 1 10",
        "id A.ref.count A.var.count A.depth B.ref.count B.var.count B.depth / m 7 3 11 9 1 12",
        "id A_REF_READS B_REF_READS A_VAR_READS B_VAR_READS / m 7 9 3 1",
        "id Ref Alt A_MTR A_DEP B_MTR B_DEP / m C T 3 10 1 10",
        "id ref.A alt.A ref.B alt.B normal_ref normal_var / m 7 3 9 1 5 0",
        "alt_counts extra sample_id ref_counts mutation_id / 3 x A 7 m / 1 y B 9 m",
        "id sample depth alt / m A 10 3 / m B 10 1",
        "id Tumor_Sample_Barcode t_depth t_alt_count n_depth n_alt_count / m A 10 3 8 0 / m B 10 1 8 0",
    ],
)
def test_spellings_of_count_columns(text):
    data = read(text)
    assert (list(data.ids), list(data.samples)) == (["m"], ["A", "B"])
    assert (data.alt.tolist(), data.depth.tolist()) == ([[3, 1]], [[10, 10]])


@pytest.mark.parametrize(
    ("header", "row", "name"),
    [
        ("mutation_id ref_counts var_counts normal_cn minor_cn major_cn /", "m{} {} {} 2 1 1", "m5"),
        ("chr pos ref var vaf /", "1 {} {} {} {}", "1_5"),
        ("", "1 {} {} {} {}", "1_5"),
        ("chr end WT.count mut.count subclonal.CN mutation.copy.number /", "1 {} {} {} 2 0.9", "1_5"),
        ("chr pos t_ref_count t_alt_count n_ref_count n_alt_count /", "1 {} {} {} 9 0", "1_5"),
    ],
    ids=["PyClone", "sciClone", "sciClone without a header", "DPClust", "MAF without barcodes"],
)
def test_a_file_a_sample_is_matched_by_mutation(header, row, name):
    def text(*rows):
        return header + " / ".join(row.format(*cells) for cells in rows)

    first, second = text((5, 7, 3, 30), (6, 5, 5, 50)), text((6, 8, 2, 20), (5, 10, 0, 0))
    data = sampler.read(file(first, "in/A.1.tsv"), file(second, "in/B.txt"))
    assert (data.ids[0], list(data.samples)) == (name, ["A.1", "B"])
    assert data.alt.tolist() == [[3, 0], [5, 2]]


def test_files_of_one_name_are_told_apart_by_their_folders():
    data = sampler.read(*(file(f"id ref alt / m 7 {k}", f"{at}/reads.tsv") for k, at in enumerate("AB")))
    assert list(data.samples) == ["A/reads", "B/reads"]


def test_rows_that_only_genes_name_are_numbered():
    text = "gene A_ref A_var / TP53 5 5 / " + " / ".join(f"G{i} 9 1" for i in range(20)) + " / TP53 8 2"
    assert list(read(text).ids[[0, -1]]) == ["1", "22"]
    with refused("does not name its rows"):
        read(text, text.replace("A_", "B_"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id A_ref A_var B_var / m 1 2 3", "column 'B_var': sample 'B' needs variant reads, and"),
        ("id A_ref A_var / m -1 2", "row 'm', column 'A_ref': -1 is not a number of reads"),
        ("id A_depth A_var / m 0 2 / n 5 1", "2 variant reads are more than the depth"),
        ("id A_ref A_var / m 1 2 / n 3 4 / Total 4 6", "it is the sum of the rows above"),
        ("id sample ref alt / m A 1 2 / n a 1 2", "has both 'A' and 'a'"),
        ("1 100 7 3 90 / 1 200 5 5 10", "numbers stand where the header should"),
        ("id var_reads total_reads var_read_prob / s0 1,2 9 0.5,0.5", "it lists 1 samples, not 2"),
        ("id var_reads total_reads var_read_prob / s0 1 9 1.5", "var_read_prob must be from 0 to 1"),
        ("dimension value se / x 1 1 / y 2 1 / x 3 1 / y 4 1", "has no column that names the items"),
    ],
)
def test_bad_tables_are_refused(text, message):
    with refused(message):
        read(text)


def test_pairtree_takes_names_from_the_json_beside_it_and_keeps_the_chance_of_a_variant_read():
    data = sampler.read(samples.FOLDER / "tumour.ssm")
    major, minor, normal, purity, _ = data.copy_number
    assert list(data.samples) == ["diagnosis", "relapse"]
    chance = purity / (purity * (major + minor) + (1 - purity) * normal)
    np.testing.assert_allclose(chance, samples.matrix(samples.tumour(), "chance"), atol=1e-4)
    assert (major == 1).all()
    with refused("names 1 different samples, but tumour.ssm has 2"):
        sampler.read(packed("tumour.ssm", "plain"), Upload("p.json", b'{"samples": ["A"]}'))


def vcf(*records, names="T", name="calls.vcf"):
    header = f"##fileformat=VCFv4.2 / #CHROM POS ID REF ALT QUAL FILTER INFO FORMAT {names}"
    return file(" / ".join([header, *records]), name)


@pytest.mark.parametrize(
    "fields",
    [
        "GT:AD:DP 0/1:7,3:12",
        "GT:RD:AD 0/1:7:3",
        "AU:CU:GU:TU 7,8:3,4:0,0:0,0",
        "TAR:TIR 7,9:3,5",
        "GT:NR:NV 0/1:10:3",
        "MTR:WTR:DEP 3:7:12",
        "MTR:DEP 3:10",
        "RO:AO 7:3",
        "GT:DP4 0/1:3,4,1,2",
    ],
)
def test_each_caller_s_fields(fields):
    data = sampler.read(vcf(f"1 5 . A C . PASS . {fields}"))
    assert (list(data.ids), data.alt.item(), data.depth.item()) == (["1_5_A_C"], 3, 10)


def test_vcf_alleles_filters_normals_and_empty_calls():
    calls = vcf(
        "1 5 . A C,G . PASS . GT:AD 0/1/2:5,3,2 ./. 0/0:9,0,0",
        "1 6 . A C,G . . . GT:AD:RD 0/2:4:6 0/1:1:9 ./.",
        "1 7 . A C . weak . GT:AD 0/1:5,1 0/1:5,1 0/0:9,0",
        "1 8 . A C . PASS . GT:AD ./. ./.:. 0/0:9,0",
        names="P R NORMAL",
    )
    data = sampler.read(calls)
    assert (list(data.ids), list(data.samples)) == (["1_5_A_C", "1_5_A_G", "1_6_A_C", "1_6_A_G"], ["P", "R"])
    assert data.alt.tolist() == [[3, 0], [2, 0], [0, 1], [4, 0]]
    assert data.depth.tolist() == [[10, 0], [10, 0], [0, 10], [10, 0]]
    assert left_out(data) == {"1_7_A_C": "failed FILTER (weak)", "1_8_A_C": "no reads in any sample"}
    assert "The matched normal is not clustered: NORMAL." in describe(data)
    assert sampler.read(calls, keep_filtered=True, samples="P,NORMAL").shape == (5, 2)


def test_a_variant_that_passes_in_one_vcf_is_kept_in_all():
    files = [
        vcf(f"1 5 . A C . {verdict} . AD 9,0 7,{k}", names="NORMAL TUMOR", name=f"{name}.snvs.vcf")
        for k, (name, verdict) in enumerate({"A": "LowEVS", "B": "PASS"}.items())
    ]
    data = sampler.read(*files)
    assert (list(data.samples), data.alt.tolist()) == (["A", "B"], [[0, 1]])


def test_bad_vcfs_are_refused():
    with refused("not valid VCF near line 3"):
        sampler.read(vcf("1 x . A C . . . AD 1,2", "1 6 . A C . . . AD 1,2"))
    with refused("has no read counts"):
        sampler.read(vcf("1 5 . A C . . . GT 0/1"))


@pytest.mark.parametrize(
    ("header", "variance"),
    [
        ("x x_se", 9),
        ("bx bxse", 9),
        ("x var.x", 3),
        ("beta_x se_x", 9),
        ("x std_error", 9),
        ("mean variance", 3),
    ],
)
def test_spellings_of_uncertainty(header, variance):
    data = read(f"id {header} / a 1.5 3 / b 2 0 / c NA NA")
    assert (data.values.tolist(), data.variances.tolist()) == ([[1.5], [2]], [[variance], [0]])
    assert left_out(data) == {"c": "no value in any dimension"}


@pytest.mark.parametrize(
    ("text", "keyword", "candidates", "variances"),
    [
        ("id x x_err / a 1 3", "se_column", ["Standard errors", "Variances"], [[9]]),
        ("id x p se / a 1 0.5 3", "value_column", ["x", "p"], [[9]]),
        ("day id value se / d1 a 1 1 / d2 a 1 2 / d1 b 1 3 / d2 b 1 4", "sample_column", ["day", "id"], None),
        ("probe pc value se / 7 x 1 1 / 7 y 1 2 / 8 x 1 3 / 8 y 1 4", "id_column", ["probe"], None),
    ],
)
def test_an_ambiguity_carries_its_answers(text, keyword, candidates, variances):
    with pytest.raises(Ambiguous) as raised:
        read(text)
    question = pickle.loads(pickle.dumps(raised.value))
    assert (question.keyword, question.candidates) == (keyword, candidates)
    assert "--" + keyword.replace("_", "-") in str(question)
    assert read(text, **question.answers[candidates[0]]).variances.tolist() == (
        variances or [[1, 4], [9, 16]]
    )


def test_columns_of_any_name_can_be_chosen():
    data = read("k wt b mut d / m 1 2 3 4", id_column="k", value_column="mut,wt", variance_column=["d", "b"])
    assert (list(data.samples), data.values.tolist(), data.variances.tolist()) == (
        ["mut", "wt"],
        [[3, 1]],
        [[4, 2]],
    )


def test_workbooks():
    rows = [["id", "x", "x_se"], ["007", 1.234, 2], [12, -1, 0.5]]
    two = Upload("two.xlsx", workbook(Notes=[["Read me"]], Data=rows))
    with refused("Choose with --sheet: Notes, Data."):
        sampler.read(two)
    data = sampler.read(two, sheet="Data")
    assert (list(data.ids), data.values.tolist()) == (["007", "12"], [[1.234], [-1]])
    assert read_table(Upload("one.xlsx", workbook(Data=rows)), lambda _: False).columns == rows[0]
    with refused("'#DIV/0!' is not a number"):
        sampler.read(Upload("bad.xlsx", workbook(Data=[*rows, ["c", "#DIV/0!", 1]])))
    with refused("cannot be opened as a workbook"):
        sampler.read(Upload("cut.xlsx", two.content[:-99]))


def test_limits_on_size(monkeypatch):
    monkeypatch.setattr(size, "MAX_ENTRIES", 100)
    with refused("60 items in 2 samples are above the limit of 100 entries"):
        sampler.read(samples.FOLDER / "long.tsv")
    monkeypatch.setattr(source, "MAX_BYTES", 1_000)
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as parts:
        parts.writestr("sheet", " " * 5_000)
    for large in (samples.FOLDER / "long.tsv", Upload("large.xlsx", archive.getvalue())):
        with refused("above the limit of 1,000 bytes"):
            sampler.read(large)


@st.composite
def mangled(draw):
    """The head of a sample, with a few stretches replaced."""
    names = draw(st.sampled_from(COUNTS + MEASUREMENTS)).split()
    contents = [b"".join(TEXTS[name].encode().splitlines(True)[:9]) for name in names]
    pieces = st.sampled_from(
        [*'\t\n,"#.-=:0X ', "", "", "NA", "inf", "1e999", "1.000", "id", "sample", "_se"]
    )
    for _ in range(draw(st.integers(1, 4))):
        k = draw(st.integers(0, len(names) - 1))
        at, length = draw(st.integers(0, len(contents[k]))), draw(st.sampled_from([0, 1, 2, 9, 999]))
        piece = draw(pieces.map(str.encode) | st.binary(max_size=3))
        contents[k] = contents[k][:at] + piece + contents[k][at + length :]
    return list(map(Upload, names, contents, strict=True))


@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(max_examples=250, deadline=None, derandomize=True)
@given(mangled() | st.lists(st.binary().map(lambda content: Upload("any", content)), min_size=1, max_size=2))
def test_any_file_gives_data_or_an_input_error(files):
    try:
        data = sampler.read(*files)
    except InputError as error:
        assert str(error).endswith(".")
    else:
        assert list(data.roster.index[data.roster == ""]) == list(data.ids)
