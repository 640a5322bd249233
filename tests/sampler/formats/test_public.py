"""Real files load at their known sizes, with counts that can be found in their raw text."""

import pytest

import sampler
from sampler.formats.text.choices import Ambiguous

# Files, input items and samples, and one cell: its item, sample, variant reads and depth.
COUNTS = [
    (
        "mixing/mixing.tsv",
        (136, 4),
        ("NA12156,NA12878,NA18507,NA19240:chr10:43613843", "SRR385938", 2860, 2862),
    ),
    ("tracerx/tracerx.tsv", (2_458, 3), ("CRUK0001:1:2117447:C", "R1", 16, 288)),
    ("aml28/*r.vafs aml28/*e.vafs aml28/*.cn", (839, 2), ("1_101393361", "relapse", 515, 1250)),
    ("aml1/aml1.tsv", (378, 2), ("2", "R", 1579, 3294)),
    ("breast-a7/A7.tsv", (478, 6), ("1_2984058_G_A", "kidney.rcnt.llr3", 43, 282)),
    ("ball/*", (41, 90), ("s0", "Diagnosis Xeno 1", 5, 224)),
    ("vcf/A25.mutect2.vcf", (1_935, 1), ("1_145456732_GAA_GA", "A25", 7, 36)),
    ("vcf/A25.strelka2.vcf", (7_975, 1), ("1_894545_A_T", "TUMOR", 2, 3)),
]
COHORTS = [
    ("colorectal-maf/*.maf", 6, "V402", 8, ("1_2452742_C_A", "V402_P_1", 5, 85)),
    ("colorectal-maf/*", 6, "V402", 8, ("1_2452742_C_A", "V402_P_1", 5, 85)),
    ("vcf/all_*", 19, "20663", 2, ("chr1_11168296_C_G", "20663-ovary", 446, 986)),
]


def paths(shared, patterns):
    return [path for pattern in patterns.split() for path in sorted((shared / "data").glob(pattern))]


def assert_cell(data, item, sample, alt, depth):
    at = data.ids.get_loc(item), data.samples.get_loc(sample)
    assert (data.alt[at], data.depth[at]) == (alt, depth)


@pytest.mark.parametrize(("patterns", "shape", "cell"), COUNTS)
def test_counts(shared, patterns, shape, cell):
    data = sampler.read(*paths(shared, patterns))
    assert (len(data.roster), len(data.samples)) == shape
    assert_cell(data, *cell)


@pytest.mark.parametrize(("patterns", "people", "patient", "samples", "cell"), COHORTS)
def test_cohorts(shared, patterns, people, patient, samples, cell):
    with pytest.raises(Ambiguous, match="--patient") as raised:
        sampler.read(*paths(shared, patterns))
    assert len(raised.value.candidates) == people
    data = sampler.read(*paths(shared, patterns), patient=patient)
    assert len(data.samples) == samples
    assert_cell(data, *cell)


def test_copy_number(shared):
    tracerx = sampler.read(shared / "data/tracerx/tracerx.tsv")
    assert (len(tracerx.ids), (tracerx.depth == 0).sum()) == (2_458, 18)
    assert [field[0, 0] for field in tracerx.copy_number[:4]] == [2, 1, 2, 0.21]
    aml = sampler.read(*paths(shared, "aml28/*.vafs aml28/*.cn"))
    at = aml.ids.get_loc("1_3628599")
    assert (aml.copy_number.major + aml.copy_number.minor)[at] == pytest.approx([1.981647, 2.012795])


@pytest.mark.parametrize(
    ("name", "shape", "value", "variance"),
    [
        ("blood-pressure/sbp_cad.csv", (121, 2), -0.5218, 0.0499**2),
        ("gwas/burren-2020-all-traits.csv", (1_230, 13), -0.001089526, 2.83e-7),
    ],
)
def test_measurements(shared, name, shape, value, variance):
    data = sampler.read(shared / "data" / name)
    assert data.shape == shape
    assert (data.values[0, 0], data.variances[0, 0]) == pytest.approx((value, variance))
