"""No mutation is lost in silence, no cohort passes for one person, and copy number lands where it belongs."""

import numpy as np
import pytest
from click.testing import CliRunner

import sampler
from sampler.cli.main import main
from sampler.formats.reading import describe, patients
from sampler.formats.text.choices import Ambiguous
from sampler.models.counts.alleles import UNKNOWN_MINOR
from tests.sampler.formats.helpers import copies, file, left_out, read, refused

LONG = "mutation_id sample_id ref_counts alt_counts major_cn minor_cn / "
LOCI = (
    "chr pos A_ref A_var B_ref B_var / chr1 10 7 3 6 4 / chr1 90 7 3 6 4 / chrX 10 5 5 5 5 / chrY 10 1 9 1 9"
)


def test_every_mutation_comes_back_in_order_with_a_reason_if_left_out():
    rows = [
        "absent A 7 3 1 1",
        "unread A 0 0 1 1 / unread B NA NA 1 1",
        "twice A 7 3 1 1 / twice B 9 0 1 1 / twice A 7 3 1 1",
        "deleted A 7 3 0 0 / deleted B 7 3 0 0",
        "lost_in_B A 7 3 1 1 / lost_in_B B 7 3 0 0",
        "shallow_GAT>G A 0 1 1 1 / shallow_GAT>G B 1 0 1 1",
    ]
    data = read(LONG + " / ".join(rows))
    assert list(data.roster.index) == [row.split()[0] for row in rows]
    assert data.depth.tolist() == [[10, 0], [10, 9], [10, 0], [1, 1]]
    assert describe(data) == [
        "Long table: table1.tsv.",
        "4 mutations in 2 samples: A, B.",
        "Missing: 2 of 8 entries.",
        "Left out 1 mutation: no reads in any sample.",
        "Left out 1 mutation: major copy number 0 wherever it has reads.",
        "Given twice with the same numbers, and counted once: 1 entry.",
        "No purity is given: it is left for the model to estimate from the reads.",
        "Major copy number is 0 in 1 entry, whose reads are not used.",
    ]


def test_stray_quotes_swallow_no_rows():
    with refused("line 3: a quote opens an entry that takes in the rows down to line 4"):
        read('id ref_counts alt_counts note / a 7 3 driver / b 7 3 " / c 7 3 " / d 7 3 none')
    assert list(read('id ref_counts alt_counts note / a 7 3 "two / lines" / b 7 3 x').ids) == ["a", "b"]


def test_a_locus_has_one_name():
    rows = "chr pos ref_counts alt_counts / {} 7 3 / 2 50 7 3".format
    assert list(read(rows("1 1e+05"), rows("1 100000"), rows("1 100000.0")).ids) == ["1_100000", "2_50"]
    with refused("'chr1_70' is also spelt '1_70'"):
        read(rows("chr1 70"), rows("1 70"))


def test_a_conflicting_duplicate_is_named():
    with refused("lines 2 and 4: 'm' is given twice for 'A', with different numbers"):
        read(LONG + "m A 7 3 1 1 / n A 7 3 1 1 / m A 7 4 1 1")


def test_one_sample_and_no_variant_reads_are_read():
    assert read("id ref alt / m 9 0").values.tolist() == [[0]]


def test_samples_that_share_no_mutation_are_refused_until_they_are_named():
    text = "id sample ref alt / m A 7 3 / n B 7 3"
    with refused("almost no measured mutations in common"):
        read(text)
    assert read(text, samples=["B", "A"]).depth.tolist() == [[0, 10], [10, 0]]
    assert left_out(read(text, samples="B")) == {"m": "no reads in any sample"}
    with refused("There is no sample 'C' in table1.tsv. Choose with --samples: A, B."):
        read(text, samples="A,C")


def cohort(names, column=""):
    """Two people, each with two mutations in two samples."""
    rows = [
        f"m{k // 2}{i} {name} 7 3 {column and f'P{k // 2}'}" for k, name in enumerate(names) for i in "ab"
    ]
    return file(" / ".join([f"id sample ref alt {column}", *rows]))


@pytest.mark.parametrize(
    "files",
    [
        [cohort("abcd", "patient_id")],
        [cohort(["P0_a", "P0_b", "P1_a", "P1_b"])],
        [cohort("abcd"), file("sample patient / a P0 / b P0 / c P1 / d P1")],
    ],
    ids=["column", "sample names", "sample sheet"],
)
def test_a_cohort_lists_its_patients(files):
    assert patients(*files) == ["P0", "P1"]
    with refused("Choose with --patient: P0, P1."):
        sampler.read(*files)
    data = sampler.read(*files, patient="P1")
    assert (list(data.roster.index), data.shape) == (["m1a", "m1b"], (2, 2))


def test_a_cohort_without_names_is_refused_too():
    assert patients(cohort("abcd")) == []
    with pytest.raises(Ambiguous, match="as in a cohort"):
        sampler.read(cohort("abcd"))


def test_choosing_samples_does_not_join_named_patients():
    with refused("holds 2 patients"):
        sampler.read(cohort("abcd", "patient"), samples="a,c")


def test_sex_decides_about_x_and_y():
    assert list(left_out(read(LOCI))) == ["chrX_10", "chrY_10"]
    female, male = read(LOCI, sex="female"), read(LOCI, sex="male")
    assert (list(left_out(female)), female.copy_number) == (["chrY_10"], None)
    assert male.copy_number is None and male.haploid.tolist() == [False, False, True, True]
    assert male.chromosomes.tolist() == ["1", "1", "X", "Y"] and not female.haploid.any()
    assert copies(read(LOCI, sex="male", purity=0.5)) == [(1, 1, 2), (1, 1, 2), (1, 0, 1), (1, 0, 1)]
    with refused("Sex must be female or male"):
        read(LOCI, sex="M")


@pytest.mark.parametrize("name", ["{}_5000000_A_T", "chr{}:5000000", "P1:{}:5000000:C"])
@pytest.mark.parametrize("x", ["X", "23"])
def test_chromosomes_are_found_in_names(name, x):
    text = f"id ref alt / {name.format(2)} 7 3 / {name.format(x)} 7 3"
    assert left_out(read(text)) == {name.format(x): "on X or Y, and the sex was not given"}
    assert not left_out(read(text.replace("alt", "alt cn").replace("7 3", "7 3 2")))


def test_a_purity_that_is_not_given_stays_unknown():
    data = read(LONG + "m A 7 3 1 1 / m B 7 3 1 1", purity="A=0.5")
    np.testing.assert_array_equal(data.purity, [0.5, np.nan])
    assert "No purity is given for B: it is left for the model to estimate from the reads." in data.notes


def test_var_read_prob_stands_for_purity_too():
    data = read("id name var_reads total_reads var_read_prob / s0 m 3,0 10,0 0.5,0.5 / s1 n 3,4 10,9 0.25,1")
    assert data.purity.tolist() == [1, 1] and "purity" not in " ".join(data.notes[1:]).lower()


def test_an_entry_that_is_not_listed_has_the_copy_number_of_its_locus():
    header = LONG.replace("minor_cn", "minor_cn normal_cn error_rate")
    data = read(header + "m A 7 3 3 0 1 0.01 / n A 7 3 2 1 2 0.01 / n B 7 3 NA NA NA 0.02")
    assert copies(data, 1) == [(3, 0, 1), (1, 1, 2)] and not left_out(data)
    assert data.copy_number.error_rate.tolist() == [[0.01, 0.02]] * 2


def test_an_entry_that_is_not_listed_keeps_the_segment_of_its_own_sample():
    reads = "chr pos sample ref_counts alt_counts / 1 10 A 7 3 / 1 20 A 7 3 / 1 20 B 7 3"
    data = read(reads, segments=file("sample chr start end major minor / A 1 1 50 3 1 / B 1 1 50 2 0"))
    assert data.depth[0, 1] == 0 and copies(data, 1) == [(2, 0, 2)] * 2


def test_total_and_fractional_copy_number():
    data = read("id ref alt total_cn / a 7 3 1 / b 7 3 2 / c 7 3 3.5 / d 7 3 NA")
    assert copies(data) == [(1, 0, 2), (2, UNKNOWN_MINOR, 2), (3.5, UNKNOWN_MINOR, 2), (1, 1, 2)]
    assert "Only total copy number is given" in " ".join(data.notes)
    assert "No copy number is given for 1 entry" in " ".join(data.notes)
    assert copies(read(LONG + "m A 7 3 2.25 0.5")) == [(2.25, 0.5, 2)]


@pytest.mark.parametrize("purity", ["0.9,0.5", [0.9, 0.5], {"B": 0.5, "A": 0.9}, ("B=0.5", "A=0.9")])
def test_purity_by_order_or_by_name(purity):
    assert read(LOCI, purity=purity).copy_number.purity.tolist() == [[0.9, 0.5]] * 2


@pytest.mark.parametrize("purity", [70, 0, "high", "0.1,0.2,0.3", {"C": 0.5}, "A=0.5,0.5"])
def test_bad_purity_is_refused(purity):
    with pytest.raises(sampler.InputError, match=r"[Pp]urity"):
        read(LOCI, purity=purity)


def test_segments_reach_their_own_samples():
    first = file("chromosome start end major minor / 1 1 10 3 1 / 1 11 50 4 4 / X 1 50 2 0", "p1_A.tsv")
    second = file("1 1 50 1200 3 / 1 51 90 35 1 / X 1 50 7 1", "B.cn")
    for data in (
        sampler.read(file(LOCI), second, first, sex="male"),
        read(LOCI, segments=[first, second], sex="male"),
    ):
        assert copies(data, 0) == [(3, 1, 2), (1, 1, 2), (2, 0, 1), (1, 0, 1)]
        assert copies(data, 1) == [(3, UNKNOWN_MINOR, 2), (1, 0, 2), (1, 0, 1), (1, 0, 1)]
    assert copies(read(LOCI, segments={"B": first}), 1) == [(3, 1, 2), (1, 1, 2)]
    assert list(left_out(read(LOCI, segments=[first, second]))) == ["chrY_10"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("chr start end cn / 1 1 50 -0.4", "not log ratios"),
        ("chr start end cn / 1 1 50 2 / 1 40 60 3", "overlap at 1:40"),
        ("sample chr start end cn / C 1 1 50 2", "has segments for none of the samples"),
        ("1 1 50 2 1", "may be major and minor, or probes and total"),
        ("chr start end / 1 1 50", "is not a table of segments"),
    ],
)
def test_bad_segments_are_refused(text, message):
    with refused(message):
        read(LOCI, segments=file(text))


def test_the_command_line_passes_its_choices_on(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in {"reads": LOCI, "gain": "chr start end cn / 1 1 50 3 / 1 40 60 3"}.items():
        (tmp_path / name).write_bytes(file(text).content)
    for options, message in {
        "--samples A --samples C": "There is no sample 'C' in reads. Choose with --samples: A, B.",
        "--sex male --purity A=0.5 --purity B=2": "not '2'",
        "--segments B=gain": "two segments of sample 'B' overlap",
    }.items():
        outcome = CliRunner().invoke(main, ["fit", "reads", "-o", "out", *options.split()])
        assert (outcome.exit_code, message in outcome.output) == (1, True)
