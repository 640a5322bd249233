"""Small files written as each tool writes them, and what they mean."""

import re
from pathlib import Path

import numpy as np
import pytest

import sampler
from sampler.formats.saved.data import same_data, to_record
from sampler.formats.text.source import Upload
from tests.sampler.formats.helpers import copies, left_out, reads

CASES = Path(__file__).parent / "cases"
LOH_AND_NORMAL = [(2, 0, 2), (1, 1, 2)]
SEGMENTS = (
    "ascat.txt battenberg.txt battenberg-subclonal.txt cnvkit.cns facets.txt purple.tsv purple-negative.tsv"
)


def paths(folder, names):
    return [CASES / folder / name for name in names.split()]


def case(folder, names, **choices):
    return sampler.read(*paths(folder, names), **choices)


@pytest.mark.parametrize("name", SEGMENTS.split())
def test_each_tool_s_segments_keep_their_alleles(name):
    data = case("segments", f"T1.tsv {name}", purity=0.8)
    np.testing.assert_allclose(copies(data), LOH_AND_NORMAL, rtol=0.01)
    assert same_data(data, case("segments", "T1.tsv", purity=0.8, segments=CASES / "segments" / name))


def test_cnvkit_counts_from_zero():
    assert case("segments", "T1.tsv cnvkit-boundary.cns").copy_number.major.tolist() == [[4], [2]]


def test_a_subclone_beside_loss_of_heterozygosity_is_found():
    ascat, purple = (
        case("loh-effect", "T1.tsv", segments=path, purity=0.6)
        for path in paths("segments", "ascat.txt purple.tsv")
    )
    assert same_data(ascat, purple)
    sizes = np.bincount(sampler.fit(purple, iterations=200, seed=1).labels)[1:]
    # The two clones' reads overlap, so a few mutations cannot be placed.
    assert sorted(sizes) == pytest.approx([80, 180], abs=10)


def test_dpclust_s_mutations_are_at_their_ends():
    data = case("dpclust", "T1.txt")
    assert (reads(data), copies(data)) == ({"1_500": [(80, 100)], "2_500": [(40, 100)]}, LOH_AND_NORMAL)


@pytest.mark.parametrize("names", ["master.txt", "P1_02_dp_input.txt master.txt P1_01_dp_input.txt"])
def test_dpclust_s_master_file(names):
    data = case("sample-sheet", names, samples="01,02")
    assert reads(data) == {"1_500": [(30, 100), (21, 100)], "2_500": [(15, 100), (0, 99)]}
    assert data.purity.tolist() == [0.6, 0.4] and "Patient: P1." in data.notes


def test_conipher_s_copy_number_and_purity():
    data = case("named-columns", "conipher.tsv")
    assert copies(data, 0) == copies(data, 1) == LOH_AND_NORMAL and data.purity.tolist() == [0.6, 0.4]


ONE_SNV = {"1_100_A_G": [(30, 100)]}
GERMLINE, LOH = "called germline, not somatic", "called loss of heterozygosity, not somatic"
INDELS = {"1_100_CA_C": [(10, 20)], "1_200_C_CT": [(15, 30)]}
CALLS = {
    "named-columns/from.tsv": ("t", {"2_1000_G_A": [(30, 120)], "2_5000_G_A": [(9, 110)]}, {}),
    "varscan-germline/a.vcf": ("TUMOR", ONE_SNV, {"1_200_C_T": GERMLINE, "1_300_G_A": LOH}),
    "maf-germline/a.maf": ("T1", ONE_SNV | {"2_300_C_T": [(28, 100)]}, {"1_200_C_T": GERMLINE}),
    "mutect2-allele-filter/a.vcf": (
        "T1",
        ONE_SNV | {"1_200_C_T": [(30, 100)]},
        {"1_100_A_T": "failed AS_FilterStatus (weak_evidence)"},
    ),
    "partly-missing-ad/a.vcf": (
        "A B",
        {"1_100_A_G": [(30, 100), (0, 0)], "1_100_A_T": [(0, 0), (20, 100)]}
        | {name: [(20, 80), (25, 100)] for name in ("1_200_C_T", "1_300_C_T")},
        {},
    ),
    "pedigree/v42.vcf": ("T1", ONE_SNV | {"1_200_C_T": [(25, 100)]}, {}),
    "pedigree/v43.vcf": ("T1", ONE_SNV | {"1_200_C_T": [(25, 100)]}, {}),
    "cgpvaf/a.vcf": ("PD1a", INDELS, {}),
    "cgpvaf/a.tsv": ("PD1a", INDELS, {}),
    "caveman/a.vcf": ("TUMOUR", ONE_SNV, {}),
}


@pytest.mark.parametrize("name", CALLS)
def test_calls(name):
    data = sampler.read(CASES / name)
    assert (" ".join(data.samples), reads(data), left_out(data)) == CALLS[name]


@pytest.mark.parametrize(
    ("names", "sample"),
    [
        ("T.snp.vcf T.indel.vcf", "T"),
        ("T.strelka.somatic_snvs.vcf T.strelka.somatic_indels.vcf", "T.strelka.somatic"),
        ("somatic.snvs.vcf somatic.indels.vcf", "somatic"),
    ],
)
def test_snvs_and_indels_are_one_sample(names, sample):
    data = case("snv-and-indel-files", names)
    assert (list(data.samples), data.alt.tolist()) == ([sample], [[30]] * 4)


def with_header(change):
    return lambda text: re.sub(r".*", lambda header: change(header[0]), text, count=1)


VARIANTS = {
    "commas": lambda text: text.replace("\t", ","),
    "semicolons": lambda text: text.replace("\t", ";"),
    "spaces": lambda text: text.replace("\t", " "),
    "upper case": with_header(str.upper),
    "lower case": with_header(str.lower),
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "empty rows": lambda text: text.replace("\n", "\n\n"),
    "title": lambda text: "Results of the run\n" + text,
}
TABLES = [
    *(("segments", f"T1.tsv {name}") for name in (*SEGMENTS.split(), "cnvkit-boundary.cns")),
    ("dpclust", "T1.txt"),
    ("sample-sheet", "master.txt P1_01_dp_input.txt P1_02_dp_input.txt"),
    ("named-columns", "conipher.tsv"),
    ("named-columns", "from.tsv"),
    ("maf-germline", "a.maf"),
    ("cgpvaf", "a.tsv"),
]


def changed(files, variant):
    return sampler.read(*(Upload(path.name, VARIANTS[variant](path.read_text()).encode()) for path in files))


@pytest.mark.parametrize(("folder", "names"), TABLES)
def test_a_table_means_the_same_however_it_is_saved(folder, names):
    def meaning(data):
        """A wide table's header spells its samples and annotations, so their case is the header's."""
        record = to_record(data)
        annotations = [(name.lower(), values) for name, values in record["annotations"]]
        return record | {"notes": (), "samples": list(data.samples.str.lower()), "annotations": annotations}

    original = meaning(case(folder, names))
    for name in VARIANTS:
        np.testing.assert_equal(meaning(changed(paths(folder, names), name)), original, name)


@pytest.mark.parametrize("name", [name for name in CALLS if name.endswith(".vcf")])
def test_a_vcf_means_the_same_with_other_line_ends(name):
    original = sampler.read(CASES / name)
    assert all(same_data(changed([CASES / name], each), original) for each in ("CRLF", "CR", "empty rows"))
