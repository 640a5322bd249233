"""The summaries in which callers of copy number give one sample's purity."""

import re

import pandas as pd

from sampler.formats.layouts import columns
from sampler.formats.layouts.conventions import COPY_NUMBER
from sampler.formats.layouts.records import UNNAMED, Purity
from sampler.formats.text.table import Table

BEST_ROWS = {
    "normfactor": 0,  # PURPLE
    "slpp": 0,  # Sequenza's alternative solutions, best first
    "ploidymeancn": 1,  # Sequenza's confidence interval: lower end, estimate, upper end
}
"""The row that holds the estimate, by a column that marks the tool."""
ANY_TOOL = ("ploidy",)
"""It marks a summary of one row, such as those of ASCAT, Battenberg and FACETS."""
FACETS_LOG = re.compile(r"^#\s*Purity\s*=\s*(\S+)\s*^#\s*Ploidy\s*=", re.IGNORECASE | re.MULTILINE)


def read(table: Table) -> Purity | None:
    """The purity, or None if the table is something else."""
    purity = columns.find(table.columns, COPY_NUMBER["purity"])
    if not purity or columns.find(table.columns, (*columns.PATIENT, *columns.CHROMOSOME, "timepoint")):
        return None
    named = columns.find(table.columns, columns.SAMPLE)
    samples = set(columns.ids(table, named[:1])) if named else {UNNAMED}
    rows = [BEST_ROWS[columns.bare(column)] for column in columns.find(table.columns, tuple(BEST_ROWS))]
    if len(table.frame) == 1 and (rows or columns.find(table.columns, ANY_TOOL)):
        rows = [0]
    if not rows or len(samples) > 1:
        return None
    values = table.floats(purity[0], table.frame.index.astype(str), whole=False)
    return Purity(table.name, samples.pop(), values[rows[0]])


def read_log(name: str, text: str) -> Purity | None:
    """From the .out file of FACETS' wrappers, in which every line is a comment."""
    if re.search(r"^[^#\s]", text, re.MULTILINE) or not (found := FACETS_LOG.search(text)):
        return None
    return read(Table(name, pd.DataFrame({"purity": [found[1]], "ploidy": [""]}, [1], dtype=object), "."))
