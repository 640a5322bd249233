"""Each feature at a usual size and at ten times that, in Python, on the command line and on the page"""

import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import expect, sync_playwright

import sampler
from dashboard.export.report import report
from dashboard.figures.files import figure_files
from dashboard.figures.subject import Subject
from sampler import simulate
from tests import hard_measurements
from tests.benchmarks.common import heading, process, row
from tests.benchmarks.processes import DPSCOPE
from tests.browser.conftest import Dashboard, chromium, served

SEED = 201
VCF_HEADER = """##fileformat=VCFv4.2
##INFO=<ID=GENE,Number=1,Type=String,Description="Gene">
##FORMAT=<ID=AD,Number=R,Type=Integer,Description="Reads of each allele">
#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\t{}
"""


def tumour(folder, scale):
    """A VCF of each region's own calls, with segments. A chromosome has one copy number throughout."""
    data = simulate.aneuploid_tumour(SEED, items=3_000 * scale, samples=4, clones=8, depth=150).data
    copies = np.c_[data.copy_number.major[:, 0], data.copy_number.minor[:, 0]].astype(int)
    states, chromosomes = np.unique(copies, axis=0, return_inverse=True)
    for j, sample in enumerate(data.samples):
        alt, ref = data.alt[:, j], data.depth[:, j] - data.alt[:, j]
        calls = (
            f"{chromosomes[i] + 1}\t{100 * i + 1}\t.\tA\tT\t.\tPASS\tGENE=G{i // 3}\tAD\t{ref[i]},{alt[i]}\n"
            for i in np.flatnonzero(alt >= 4)
        )
        (folder / f"{sample}.vcf").write_text(VCF_HEADER.format(sample) + "".join(calls))
    segments = [
        (sample, chromosome, 1, 10**8, *state)
        for sample in data.samples
        for chromosome, state in enumerate(states, 1)
    ]
    names = ["sample", "chromosome", "start", "end", "major_cn", "minor_cn"]
    pd.DataFrame(segments, columns=names).to_csv(folder / "segments.csv", index=False)


def correlated(folder, scale):
    _write(folder, hard_measurements.correlated(np.random.default_rng(SEED), 300 * scale, clusters=3)[0])


def many_dimensions(folder, scale):
    _write(folder, simulate.traits(SEED, items=30 * scale, dimensions=100, clusters=3).data)


def _write(folder, data):
    for name, table in {"values": data.values, "variances": data.variances}.items():
        pd.DataFrame(table, data.ids, data.samples).to_csv(folder / f"{name}.csv", index_label="id")


CASES = {
    "Tumour, 3,000 x 4": tumour,
    "Correlated, 300 x 6": correlated,
    "Traits, 30 x 100": many_dimensions,
}


class Clock(dict):
    @contextmanager
    def __call__(self, step):
        began = time.perf_counter()
        yield
        self[step] = time.perf_counter() - began


def in_python(files, clock):
    with clock("Python: read"):
        data = sampler.read(*files)
    with clock("Python: fit, with its tables"):
        result = sampler.fit(data)
        assert len(result.assignments) and len(result.clusters) and result.diagnostics
    if isinstance(data, sampler.Counts):
        with clock("Python: tree"):
            assert result.tree
    with clock("Python: figures"):
        figure_files(Subject.of(result))
    with clock("Python: report"):
        report(result)
    with clock("Python: place as many items"):
        result.predict(data)


def on_the_command_line(files, clock):
    with tempfile.TemporaryDirectory() as folder:
        fitted = Path(folder, "fit")
        commands = {
            "fit": ("fit", *files, "-o", fitted),
            "place": ("place", fitted / "run.dpscope", *files, "-o", Path(folder, "placed")),
        }
        if files[0].suffix == ".vcf":
            clusters = "--clusters", fitted / "assignments.tsv"
            commands["tree"] = "tree", *files, *clusters, "-o", Path(folder, "tree")
        for name, arguments in commands.items():
            clock[f"`dpscope {name}`"] = process(DPSCOPE, *arguments)[0]


def on_the_page(files, clock, browser, address):
    with browser.new_page(viewport={"width": 1440, "height": 900}) as page:
        dashboard = Dashboard(page)
        page.set_default_timeout(600_000)
        page.goto(f"{address}?example=three-clusters")
        dashboard.pause()
        with clock("Page: from the upload to the end of the run"):
            dashboard.upload(*files)
            expect(page.get_by_role("combobox", name="Data")).to_have_text("Your files")
            expect(dashboard.field("state")).to_have_text("Finished", timeout=600_000)
        with clock("Page: Results"):
            page.get_by_role("tab", name="Results").click()
            expect(page.get_by_role("button", name="Everything")).to_be_enabled()
        with clock("Page: download everything"):
            dashboard.download("Everything")
        if files[0].suffix == ".vcf":
            with clock("Page: Tree"):
                page.get_by_role("tab", name="Tree").click()
                expect(page.get_by_role("button", name="Figures as SVG")).to_be_enabled()


def main():
    heading("Data", "Step", "Wall s", "Ten times the items")
    with sync_playwright() as playwright, served(DPSCOPE, "--no-browser") as (_, address):
        browser = playwright.chromium.launch(executable_path=chromium())
        for name, write in CASES.items():
            clocks = []
            for scale in (1, 1, 10):  # The first round compiles, and is not reported.
                clocks.append(Clock())
                with tempfile.TemporaryDirectory() as folder:
                    write(Path(folder), scale)
                    files = sorted(Path(folder).iterdir())
                    in_python(files, clocks[-1])
                    on_the_command_line(files, clocks[-1])
                    on_the_page(files, clocks[-1], browser, address)
            for step in clocks[1]:
                row(name, step, clocks[1][step], clocks[2][step])
