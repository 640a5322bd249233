"""The files of assets/samples: one simulated tumour and one set of measurements, in every layout.

`python -m tests.sampler.formats.samples` writes them again.
"""

import json
import random
from pathlib import Path

import pandas as pd

FOLDER = Path(__file__).resolve().parents[3] / "assets" / "samples"
ITEMS = 60
PURITY = {"diagnosis": 0.9, "relapse": 0.8}
CELL_FRACTIONS = [(1, 1), (0.6, 0.1), (0.1, 0.7)]
MEANS = [(0, 0, 0), (4, 1, -2), (-1, 4, 3)]
DIMENSIONS = ["x", "y", "z"]
LOCUS = ["chromosome", "position", "ref_allele", "alt_allele"]


def tumour():
    """Three clones in two samples, as a long table. Chromosome 3 has gained a copy."""
    rng, rows = random.Random(1), []
    for i in range(ITEMS):
        locus = str(i // 10 + 1), 1_000_000 * (i % 10 + 1) + rng.randrange(10**6), *rng.sample("ACGT", 2)
        major = 2 if locus[0] == "3" else 1
        for (sample, purity), fraction in zip(PURITY.items(), CELL_FRACTIONS[i % 3], strict=True):
            chance = purity / (purity * (major + 1) + 2 * (1 - purity))
            depth = rng.randrange(120, 220)
            alt = sum(rng.random() < fraction * chance for _ in range(depth))
            rows.append((f"mut{i + 1:02}", *locus, sample, depth - alt, alt, depth, major, purity, chance))
    names = ["id", *LOCUS, "sample", "ref", "alt", "depth", "major", "purity", "chance"]
    return pd.DataFrame(rows, columns=names)


def traits():
    """Three groups in three dimensions, as a long table."""
    rng, rows = random.Random(2), []
    for i in range(ITEMS):
        for dimension, mean in zip(DIMENSIONS, MEANS[i % 3], strict=True):
            se = round(rng.uniform(0.1, 0.8), 2)
            rows.append(
                (f"trait{i + 1:02}", dimension, round(rng.gauss(mean, 0.4) + rng.gauss(0, se), 2), se)
            )
    return pd.DataFrame(rows, columns=["id", "dimension", "value", "se"])


def matrix(long, values, across="sample"):
    return long.pivot(index="id", columns=across, values=values)


def side_by_side(long, endings, across):
    wide = matrix(long, list(endings), across).sort_index(axis=1, level=1, sort_remaining=False)
    return wide.set_axis([name + endings[field] for field, name in wide.columns], axis=1)


def tsv(table, **options):
    return table.to_csv(sep="\t", index=table.index.name == "id", lineterminator="\n", **options)


def vcf(reads):
    calls = matrix(reads.assign(call=[f"0/1:{row.ref},{row.alt}" for row in reads.itertuples()]), "call")
    header = [
        "##fileformat=VCFv4.2",
        "##source=simulated",
        "##normal_sample=blood",
        '##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">',
        '##FORMAT=<ID=AD,Number=R,Type=Integer,Description="Reads of each allele">',
        "#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT blood diagnosis relapse".replace(" ", "\t"),
    ]
    body = [
        f"{m.chromosome} {m.position} . {m.ref_allele} {m.alt_allele} . PASS . GT:AD 0/0:50,0 "
        + " ".join(calls.loc[m.id])
        for m in reads.drop_duplicates("id").itertuples()
    ]
    return "\n".join([*header, *(line.replace(" ", "\t") for line in body), ""])


def texts():
    """Each file's text by its name."""
    reads, values = tumour(), traits()

    def renamed(table, **names):
        return table.assign(minor=1, normal=2)[list(names.values())].set_axis(list(names), axis=1)

    pyclone = renamed(
        reads,
        mutation_id="id",
        sample_id="sample",
        ref_counts="ref",
        alt_counts="alt",
        major_cn="major",
        minor_cn="minor",
        normal_cn="normal",
        tumour_content="purity",
    )
    maf = renamed(
        reads,
        Chromosome="chromosome",
        Start_Position="position",
        Reference_Allele="ref_allele",
        Tumor_Seq_Allele2="alt_allele",
        Tumor_Sample_Barcode="sample",
        t_ref_count="ref",
        t_alt_count="alt",
    )
    lists = (
        reads.round(4).groupby("id")[["alt", "depth", "chance"]].agg(lambda cells: ",".join(map(str, cells)))
    )
    ssm = lists.reset_index().set_axis(["name", "var_reads", "total_reads", "var_read_prob"], axis=1)
    segments = reads.drop_duplicates("chromosome").assign(start=1, end=50_000_000, minor=1)
    variances = values.assign(variance=(values["se"] ** 2).round(4))
    return {
        "alt.csv": tsv(matrix(reads, "alt")).replace("\t", ","),
        "depth.csv": tsv(matrix(reads, "depth")).replace("\t", ","),
        "long.tsv": tsv(pyclone),
        "wide.tsv": tsv(side_by_side(reads, {"ref": "_ref", "alt": "_var"}, "sample")),
        **{
            f"{sample}.tsv": tsv(
                renamed(own, chr="chromosome", pos="position", ref_counts="ref", var_counts="alt")
            )
            for sample, own in reads.groupby("sample")
        },
        "segments.tsv": tsv(segments[["chromosome", "start", "end", "major", "minor"]]),
        "samples.tsv": tsv(reads[["sample", "purity"]].drop_duplicates()),
        "tumour.ssm": tsv(ssm.set_axis(pd.Index([f"s{i}" for i in range(ITEMS)], name="id"))),
        "tumour.params.json": json.dumps({"samples": list(PURITY), "clusters": [], "garbage": []}) + "\n",
        "tumour.maf": tsv(maf),
        "tumour.vcf": vcf(reads),
        "values.tsv": tsv(matrix(values, "value", "dimension")),
        "variances.tsv": tsv(matrix(variances, "variance", "dimension")),
        "measurements.csv": tsv(side_by_side(values, {"value": "", "se": "_se"}, "dimension")).replace(
            "\t", ","
        ),
        "measurements-long.csv": tsv(values).replace("\t", ","),
    }


def write(folder=FOLDER):
    folder.mkdir(exist_ok=True)
    for name, text in texts().items():
        (folder / name).write_text(text, newline="\n")


if __name__ == "__main__":
    write()
