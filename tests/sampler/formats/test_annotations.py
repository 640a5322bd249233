import io

import pandas as pd
import pytest

import sampler
from sampler.formats import results
from sampler.formats.text.source import Upload
from tests.sampler.formats.helpers import file, read, refused

WIDE = (
    "id gene HGVSp A_alt A_ref / 17_5_C_T TP53 p.Arg175His 5 5 / 17_9_G_A TP53 p.R273C 4 6 / "
    "12_7_C_A KRAS NA 3 7 / 1_1_A_T NA NA 2 8 / 2_2_A_T APC NA 0 0"
)


@pytest.mark.parametrize(
    "texts",
    [
        ["id gene A_alt A_ref B_alt B_ref / a TP53 1 9 2 8 / b NA 3 7 4 6"],
        ["id sample gene vaf alt ref / a A NA .1 1 9 / b A . .3 3 7 / b B . .4 4 6 / a B TP53 .2 2 8"],
        ["id alt ref / b 3 7 / a 1 9", "id gene alt ref / a TP53 2 8 / b NA 4 6"],
        ["id gene alt ref / b NA 3 7 / a TP53 1 9", "id gene alt ref / a TP53 2 8 / b NA 4 6"],
        ["id gene var_reads total_reads var_read_prob / a TP53 1,2 9,9 .5,.5 / b NA 3,4 9,9 .5,.5"],
        ["id gene x x_se / a TP53 1 1 / b NA 2 1"],
        ["id dimension gene value se / a x TP53 1 1 / a y TP53 2 1 / b x NA 3 1 / b y NA 4 1"],
    ],
)
def test_every_layout_keeps_the_gene(texts):
    data = read(*texts)
    assert data.annotations.index.equals(data.roster.index)
    assert data.annotations.to_dict() == {"gene": {"a": "TP53", "b": ""}}


def test_both_matrices_of_a_pair_give_their_columns():
    data = read("id gene A / a TP53 1 / b APC 2", depth=file("id A effect / b 9 silent / a 9 missense"))
    assert data.annotations.to_dict("list") == {"gene": ["TP53", "APC"], "effect": ["missense", "silent"]}


def test_each_patient_has_their_own_annotations():
    text = "patient sample id driver alt ref / P P1 a yes 1 9 / Q Q1 a no 2 8 / Q Q1 b yes 2 8"
    assert read(text, patient="P").drivers.to_dict() == {"a": "a"}
    assert read(text, patient="Q").drivers.to_dict() == {"b": "b"}


def test_genes_that_disagree_are_both_kept():
    data = read("id sample gene alt ref / a A MLL2 1 9 / a B KMT2D 1 9", drivers=["KMT2D"])
    assert data.annotations["gene"].tolist() == data.drivers.tolist() == ["MLL2; KMT2D"]


@pytest.mark.parametrize(
    ("key", "description", "value"),
    [
        (
            "ANN",
            "Functional annotations: 'Allele | Annotation | Gene_Name | Gene_ID | HGVS.p' ",
            "G|stop|WRAP53|E2|,T|upstream|WRAP53|E2|,T|missense|TP53|E1|p.Arg175His",
        ),
        (
            "CSQ",
            "Consequence annotations from Ensembl VEP. Format: Allele|SYMBOL|Gene|HGVSp|CANONICAL",
            "T|TP53|E1|P2:p.Arg43His|,T|TP53|E1|P1:p.Arg175His|YES,G|WRAP53|E2||",
        ),
        ("CSQ", "Format: Allele|Amino_acids|SYMBOL|Protein_position", "G||WRAP53|,T|R/H|TP53|175/393"),
        (
            "EFF",
            "Predicted effects.Format: 'Effect ( Impact | Amino_Acid_Change| Gene_Name | Genotype_Number "
            "[ | ERRORS ] )'",
            "INTRON(LOW|c.7-3C>G|WRAP53|2),MISSENSE(HIGH|p.Arg175His/c.524G>A|TP53|1)",
        ),
        (
            "FUNCOTATION",
            "Fields are: Gencode_27_hugoSymbol|Gencode_27_tumorSeqAllele2|Gencode_27_proteinChange",
            "[TP53|T|p.R175H],[WRAP53|G|]",
        ),
    ],
)
def test_each_allele_of_a_vcf_gets_its_own_consequence(key, description, value):
    lines = [
        "##fileformat=VCFv4.2",
        f'##INFO=<ID={key},Number=.,Type=String,Description="{description}">',
        '##FORMAT=<ID=AD,Number=R,Type=Integer,Description="Reads">',
        "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tS",
        f"17\t5\t.\tC\tT,G\t.\tPASS\t{key}={value}\tAD\t5,3,2",
        "17\t9\t.\tC\tT\t.\tPASS\t.\tAD\t5,3",
    ]
    data = sampler.read(Upload("calls.vcf", "\n".join(lines).encode()), drivers=["TP53"])
    assert data.annotations["gene"].tolist() == ["TP53", "WRAP53", ""]
    assert data.drivers.to_dict() == {"17_5_C_T": "TP53 R175H"}


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("tp53 / MYC", ["TP53 R175H", "TP53 R273C"]),
        ("TP53:R175H / KRAS", ["TP53 R175H", "KRAS"]),
        ("TP53 p.Arg273Cys", ["TP53 R273C"]),
        ("chr1:1:A>T", ["1_1_A_T"]),
        ("Name Symbol Tier / kirsten KRAS 1", ["KRAS"]),
        ("gene chr pos ref alt / TP53 17 9 G A", ["TP53 R273C"]),
        ("MYC", []),
    ],
)
def test_a_list_names_drivers_by_gene_or_by_mutation(text, labels):
    assert read(WIDE, drivers=file(text)).drivers.tolist() == labels


def test_a_driver_that_is_left_out_is_reported():
    data = read(WIDE, drivers=["APC"])
    assert data.drivers.empty and "Drivers that are left out, and so not labelled: APC." in data.notes
    with refused("lists no drivers"):
        read(WIDE, drivers=file("#nothing"))


def test_a_driver_column_has_flags_or_labels():
    text = "id gene driver alt ref / a A TRUE 1 9 / b B FALSE 1 9 / c C C:amp 1 9 / d D - 1 9 / e E 0 1 9"
    assert read(text).drivers.to_dict() == {"a": "A", "c": "C:amp"}
    assert read(text, drivers=["B"]).drivers.to_dict() == {"b": "B"}


def test_annotations_are_checked_and_read_only():
    given = pd.DataFrame({"score": [1.5, None]}, [2, 1])
    data = sampler.Counts([1, 2], [9, 9], annotations=given, drivers={2: "KRAS"})
    assert data.annotations["score"].tolist() == ["", "1.5"] and data.drivers.to_dict() == {"2": "KRAS"}
    table = data.annotations
    with pytest.raises(ValueError, match="read-only"):
        table.iloc[0, 0] = "changed"
    table["more"] = "added"
    assert list(data.annotations) == ["score"]
    with refused("drivers has row '3'"):
        sampler.Counts([1, 2], [9, 9], drivers={3: "KRAS"})


def test_they_reach_the_table_and_the_saved_run():
    text = "id cluster input_cluster array A_alt A_ref / a 7 x =1+1 5 5 / b 8 y 007 4 6 / c 9 z z 0 0"
    data = read(text, drivers=["b"])
    files = results.files(sampler.fit(data, iterations=20))
    table = pd.read_csv(io.StringIO(files["assignments.tsv"]), sep="\t", dtype=str, keep_default_na=False)
    assert table.iloc[:, 4:].to_dict("list") == {
        "input_input_cluster": ["7", "8", "9"],
        "input_cluster": ["x", "y", "z"],
        "array": ["'=1+1", "007", "z"],
        "driver_label": ["", "b", ""],
    }
    again = sampler.load(Upload("run.dpscope", files["run.dpscope"])).snapshot().data
    assert again.annotations.equals(data.annotations) and again.drivers.equals(data.drivers)


def test_aml1_keeps_its_genes_and_drivers(shared):
    data = sampler.read(shared / "data" / "aml1" / "aml1.tsv")
    assert data.annotations["gene"].iloc[0] == data.drivers.iloc[0] == "SMC3"
