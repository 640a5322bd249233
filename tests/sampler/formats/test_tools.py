"""The conventions of callers, beyond the files in cases/."""

import numpy as np
import pytest

import sampler
from sampler.formats.saved.data import from_record, to_record
from sampler.formats.text.source import Upload
from sampler.models.counts.alleles import UNKNOWN_MINOR
from sampler.models.counts.genotypes import Copies
from sampler.selection.counts import propose
from tests.sampler.formats.helpers import copies, file, left_out, read, reads, refused

READS = "chr pos ref_counts alt_counts / 1 500 7 3 / 2 500 6 4"
TWO = "chr pos A_ref A_var B_ref B_var / 1 500 7 3 6 4 / 2 500 7 3 6 4"
COUNTS = "FAZ FCZ RAZ RCZ PP NP PR NR PU NU"
DECLARED = [
    '##FORMAT=<ID=AD,Number=R,Type=Integer,Description="x">',
    *(f'##FORMAT=<ID={key},Number=1,Type=Integer,Description="x">' for key in COUNTS.split()),
    *(f'##FILTER=<ID={key},Description="x">' for key in ("Tier1", "Tier5", "low")),
]
STATUS = '##INFO=<ID=STATUS,Number=1,Type=String,Description="x">'


def vcf(samples, rows, *header, name="calls.vcf"):
    columns = f"#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT {samples} / {rows}"
    return Upload(
        name, "\n".join(["##fileformat=VCFv4.2", *DECLARED, *header, ""]).encode() + file(columns).content
    )


@pytest.mark.parametrize(
    "text",
    [
        "chromosome start.pos end.pos depth.ratio CNt A B LPP / 1 1 900 1 3 3 0 -6 / 2 1 900 1 3 2 1 -6",
        "Chromosome Start End A1.Seg.CN A2.Seg.CN / 1 1 900 0 3 / 2 1 900 1 2",
        "ID chrom loc.start loc.end tcn lcn tcn.em lcn.em / T 1 1 900 2 1 3 0 / T 2 1 900 2 1 3 1",
        "chr from to Major minor / 1 1 900 3 0 / 2 1 900 2 1",
    ],
    ids=["Sequenza", "PhylogicNDT", "FACETS", "from and to"],
)
def test_segments(text):
    assert copies(read(READS, text)) == [(3, 0, 2), (2, 1, 2)]


def test_facets_may_not_know_the_lesser_copy_number():
    data = read(READS, "chrom start end tcn.em lcn.em / 1 1 900 3 NA / 2 1 900 3 1")
    assert copies(data) == [(3, UNKNOWN_MINOR, 2), (2, 1, 2)]


@pytest.mark.parametrize(("header", "name"), [("chrom chromStart chromEnd cn", "a.tsv"), ("", "a.bed")])
def test_bed_counts_from_zero(header, name):
    segments = file(f"{header} / 1 0 500 4 / 1 500 900 2 / 2 499 900 3", name)
    assert sampler.read(file(READS), segments).copy_number.major.tolist() == [[4], [3]]


def test_dpclust_s_second_state_may_be_the_dominant_one():
    header = "chr end WT.count mut.count nMaj1 nMin1 frac1 nMaj2 nMin2 frac2"
    assert copies(read(f"{header} / 1 5 7 3 1 0 0.2 2 1 0.8 / 1 9 7 3 1 0 0.8 2 1 0.2")) == [
        (2, 1, 2),
        (1, 0, 2),
    ]


def test_a_sample_may_be_named_like_an_allele():
    data = read("id ref_A alt_A copy_number_A ref_B alt_B copy_number_B / m 7 3 1 7 3 3")
    assert data.copy_number.major.tolist() == [[1, 3]]


def test_a_total_is_not_taken_for_the_loss_of_an_allele():
    def data(total):
        header = "id sample ref alt major_cn minor_cn total_cn purity"
        return read(f"{header} / m A 7 3 1 1 2 0.5 / m B 7 3 NA NA {total} 0.5")

    for total, lost in ((2, False), (1, True)):
        assert Copies.of(data(total).copy_number).has_lost_allele.tolist() == [[False, lost]]
        assert propose(data(total), sampler.Settings()).allele_loss == lost
    both = Copies.of(from_record(to_record(data(2))).copy_number)
    assert (both.major.tolist(), both.germline_minor.tolist()) == ([[1, 2]], [[0.5, 0.5]])


def test_unused_copy_number_and_purity_are_named():
    note = "These columns look like copy number or purity, and are not used: {}.".format
    assert note("my_CN, est.purity") in read("id ref alt my_CN est.purity scn1a / m 7 3 2 0.5 x").notes
    assert note("modal_minor") in read(READS, "chr start end cn modal_minor / 1 1 900 2 0").notes


@pytest.mark.parametrize(
    "summary",
    [
        file("purity normFactor score ploidy gender / 0.62 0.9 1.2 3.1 MALE", "B.purple.purity.tsv"),
        file("cellularity ploidy SLPP / 0.62 3.1 0.4 / 0.9 2 0.1", "B_alternative_solutions.txt"),
        file(
            "cellularity ploidy.estimate ploidy.mean.cn / 0.5 3 3 / 0.62 3 3 / 0.7 3 3", "B_confints_CP.txt"
        ),
        file("cellularity ploidy psi / 0.62 3.1 2.7", "B_cellularity_ploidy.txt"),
        file("sample purity ploidy dipLogR / B 0.62 3.1 -0.2", "facets.txt"),
        Upload("B_hisens.out", b"# cval = 50 \n\n# Purity = 0.62 \n# Ploidy = 3.1 \n# dipLogR = -0.2 \n"),
    ],
    ids=lambda summary: summary.name,
)
def test_purity_from_a_summary(summary):
    np.testing.assert_array_equal(sampler.read(file(TWO), summary).purity, [np.nan, 0.62])
    assert sampler.read(summary, file(TWO), purity=0.3).purity.tolist() == [0.3, 0.3]


def test_a_purity_must_belong_to_one_sample():
    assert read(READS, "purity ploidy / 0.6 2").purity.tolist() == [0.6]
    with refused("table2.tsv has a purity for none of the samples, A, B"):
        read(TWO, "purity ploidy / 0.6 2")
    with refused("give sample 'A' different purities"):
        read(TWO, "sample purity ploidy / A 0.6 2", "sample purity ploidy / A 0.7 2")


def test_vardict_s_status():
    statuses = ["StrongSomatic", "LikelySomatic", "SampleSpecific"]
    statuses += ["Germline", "AFDiff", "StrongLOH", "LikelyLOH", "Deletion"]
    rows = " / ".join(f"1 {k} . A C . PASS STATUS={each} AD 7,3 9,0" for k, each in enumerate(statuses, 1))
    data = sampler.read(vcf("T T-match", rows, STATUS))
    assert (list(data.samples), list(data.ids)) == (["T"], ["1_1_A_C", "1_2_A_C", "1_3_A_C"])
    assert len(sampler.read(vcf("T T-match", rows, STATUS), keep_filtered=True).ids) == len(statuses)


@pytest.mark.parametrize(
    ("normal", "header"),
    [
        ("DNA_NORMAL", ""),
        ("B", "##SAMPLE=<ID=NORMAL,NAME=B>"),
        ("B", '##SAMPLE=<ID=B,Genomes=Germline,Description="Blood, frozen">'),
        ("B", "##PEDIGREE=<Derived=T,Original=B>\n##PEDIGREE=<Derived=Relapse,Original=T>"),
        ("B", f"##source=VarDict_v1.8.2\n{STATUS}"),
    ],
)
def test_a_declared_normal_is_not_clustered(normal, header):
    assert list(sampler.read(vcf(f"T {normal}", "1 5 . A C . PASS . AD 7,3 9,0", header)).samples) == ["T"]


def test_a_maf_declares_its_normal():
    header = "id Tumor_Sample_Barcode Matched_Norm_Sample_Barcode t_ref_count t_alt_count"
    assert list(read(f"{header} / m T B 7 3 / m U U 7 3 / m B B 9 0").samples) == ["T", "U"]


def test_muse_s_tiers_pass():
    rows = "1 1 . A C . Tier1 . AD 7,3 / 1 2 . A C . Tier5 . AD 7,3 / 1 3 . A C . low . AD 7,3"
    assert left_out(sampler.read(vcf("T", rows))) == {"1_3_A_C": "failed FILTER (low)"}
    assert left_out(read("id ref alt FILTER / a 7 3 Tier2 / b 7 3 low")) == {"b": "failed FILTER (low)"}


def test_an_allele_may_fail_several_filters():
    header = '##INFO=<ID=AS_FilterStatus,Number=A,Type=String,Description="x">'
    data = sampler.read(
        vcf("T", "1 5 . A C,G . PASS AS_FilterStatus=base_qual,map_qual|SITE AD 6,1,3", header)
    )
    assert left_out(data) == {"1_5_A_C": "failed AS_FilterStatus (base_qual,map_qual)"}


def test_caveman_and_pindel_make_one_sample():
    snv = vcf("TUMOUR", "1 5 . A C . PASS . FAZ:FCZ:RAZ:RCZ 4:1:3:2", name="PD1a.caveman.vcf")
    indel = vcf("TUMOUR", "1 9 . AT A . PASS . PP:NP:PR:NR:PU:NU 1:1:12:8:3:2", name="PD1a.pindel.vcf")
    data = sampler.read(snv, indel)
    assert (list(data.samples), reads(data)) == (["PD1a"], {"1_5_A_C": [(3, 10)], "1_9_AT_A": [(5, 20)]})


def test_files_that_share_mutations_stay_two_samples():
    assert list(sampler.read(file(READS, "T.tsv"), file(READS, "T_mut.tsv")).samples) == ["T", "T_mut"]


def test_phylogicndt_s_sheet(tmp_path):
    maf = "Chromosome Start_position t_ref_count t_alt_count local_cn_a1 local_cn_a2 / 1 500 7 {} 0 2".format
    files = {"a/calls.maf": maf(3), "b/calls.maf": maf(1), "x.seg": "chr start end major minor / 1 1 900 3 1"}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(file(text).content)
    sheet = tmp_path / "P.sif"
    rows = "pre\ta/calls.maf\t\t0.7\t0\npost\tb/calls.maf\tx.seg\t0.5\t30\n"
    sheet.write_text("sample_id\tmaf_fn\tseg_fn\tpurity\ttimepoint\n" + rows)
    data = sampler.read(sheet)
    assert (list(data.samples), data.alt.tolist()) == (["pre", "post"], [[3, 1]])
    assert (data.purity.tolist(), data.timepoints.tolist()) == ([0.7, 0.5], [0, 30])
    assert copies(data, 0) + copies(data, 1) == [(2, 0, 2), (3, 1, 2)]
    assert "not given: a/calls.maf, x.seg." in " ".join(sampler.read(sheet, tmp_path / "b/calls.maf").notes)
    with refused("Give a file of variant reads"):
        sampler.read(Upload(str(sheet), sheet.read_bytes()))


def test_patients_of_a_master_file_may_share_the_names_of_samples():
    sheet = file("sample subsample datafile cellularity / P1 01 a.txt 0.6 / P2 01 b.txt 0.4")
    files = sheet, file(READS, "a.txt"), file(READS, "b.txt")
    assert sampler.read(*files, patient="P2").purity.tolist() == [0.4]
    with refused("Choose with --patient: P1, P2."):
        sampler.read(*files)
    with refused("has no row for sample 'c'"):
        sampler.read(*files, file(READS, "c.txt"))


@pytest.mark.parametrize(
    ("b", "a", "expected"),
    [
        ("-3", "1.5", [1.5, -3]),
        ("7", "NA", [np.nan, 7]),
        ("relapse", "diagnosis", [1, 0]),
        ("2024-03-01", "2024-02-01", [0, 29]),
        ("13/02/2024", "01/02/2024", [0, 12]),
        ("03/02/2024", "01/02/2024", [np.nan, np.nan]),
    ],
)
def test_timepoints(b, a, expected):
    data = read(TWO, f"sample timepoint / B {b} / A {a}")
    np.testing.assert_array_equal(data.timepoints, expected)
    np.testing.assert_array_equal(from_record(to_record(data)).timepoints, expected)
    assert not data.timepoints.flags.writeable


def test_timepoints_are_unknown_unless_given():
    record = to_record(read(TWO))
    del record["timepoints"]
    assert np.isnan(from_record(record).timepoints).tolist() == [True, True]
    for bad in ([1], [1, np.inf], ["a", "b"]):
        with refused("timepoints must have a finite number"):
            sampler.Counts([[1, 1]], [[2, 2]], timepoints=bad)


@pytest.mark.parametrize(
    ("header", "dimension"), [("beta (mmHg),se (mmHg)", "mmHg"), ("SBP (mmHg),SBP (mmHg) se", "SBP (mmHg)")]
)
def test_units_in_brackets(header, dimension):
    assert list(sampler.read(Upload("a.csv", f"id,{header}\na,1,0.1\nb,2,0.2\n".encode())).samples) == [
        dimension
    ]


@pytest.mark.parametrize("content", [b"\x89PNG\r\n\x1a\n\0\0", b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n"])
def test_a_picture_is_not_a_table(content):
    with refused("is not a table in UTF-8 text, or a workbook"):
        sampler.read(Upload("figure", content))
