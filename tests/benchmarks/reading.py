"""`sampler.read` on large simulated files"""

import time

import numpy as np
import pandas as pd

import sampler
from sampler.formats.text.source import Upload
from tests.benchmarks.common import heading, row


def reads(items, samples):
    rng = np.random.default_rng(1)
    depth = rng.poisson(60, (items, samples))
    names = [f"{i % 22 + 1}_{1000 + 37 * i}_A_T" for i in range(items)], [f"S{j}" for j in range(samples)]
    return pd.DataFrame(rng.binomial(depth, 0.3), *names), pd.DataFrame(depth, *names)


def pair(items, samples):
    tables = zip(("alt.csv", "depth.csv"), reads(items, samples), strict=True)
    return [Upload(name, table.to_csv().encode()) for name, table in tables]


def long(items, samples):
    alt, depth = (table.stack().rename_axis(["mutation_id", "sample_id"]) for table in reads(items, samples))
    table = pd.DataFrame({"ref_counts": depth - alt, "alt_counts": alt})
    table = table.assign(major_cn=2, minor_cn=1, normal_cn=2, tumour_content=0.8)
    return [Upload("long.tsv", table.to_csv(sep="\t").encode())]


def vcf(items, samples):
    alt, depth = reads(items, samples)
    calls = ("0/1:" + (depth - alt).astype(str) + "," + alt.astype(str)).set_axis(range(1, items + 1))
    header = "#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT".split() + list(alt.columns)  # noqa: SIM905
    body = ["\t".join([f"1\t{at}\t.\tA\tT\t.\tPASS\t.\tGT:AD", *cells]) for at, *cells in calls.itertuples()]
    return [Upload("calls.vcf", "\n".join(["##fileformat=VCFv4.2", "\t".join(header), *body]).encode())]


CASES = [
    ("Long table with copy number", long, 100_000, 10),
    ("Pair of matrices", pair, 40_000, 25),
    ("Pair of matrices", pair, 50, 2_000),
    ("VCF", vcf, 20_000, 5),
]


def main():
    heading("Layout", "Size", "MB", "CPU s")
    for layout, make, *shape in CASES:
        files = make(*shape)
        began = time.process_time()
        data = sampler.read(*files)
        seconds = time.process_time() - began
        row(
            layout, "{:,} x {:,}".format(*data.shape), sum(len(file.content) for file in files) / 1e6, seconds
        )
