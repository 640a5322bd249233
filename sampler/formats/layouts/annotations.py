"""The columns of a table that describe its items, such as the gene, and which of them say most."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from sampler.formats.layouts import columns
from sampler.formats.layouts.records import Records
from sampler.formats.text.table import ROW_NAMES, Table

GENE = (*columns.GENE, "generefgene", "generefgenewithver", "hgncsymbol")
PROTEIN_CHANGE = (
    *("hgvspshort", "proteinchange", "aachange", "aminoacidchange"),
    *("hgvsp", "aamutation", "mutationaa", "aachangerefgene"),
)
DRIVER = ("isdriver", "driver", "drivermut", "drivermutation", "driverstatus", "drivergene", "driverlabel")
LOCUS = (*columns.CHROMOSOME, *columns.POSITION, *columns.REF, *columns.ALT)


def attached(records: Records, table: Table, unused: Iterable[str], key: Sequence[str]) -> Records:
    """With the table's unused columns, but for the patient and those that only spell the id.

    The records must be in the order of the table's rows, with the same number for each row.
    """
    in_id = key if len(key) == 1 else columns.find(key, LOCUS)
    dropped = {ROW_NAMES, *in_id, *columns.find(table.columns, columns.PATIENT)}
    if not (kept := [column for column in unused if column not in dropped]):
        return records
    rows = np.arange(len(table.frame)).repeat(len(records.frame) // len(table.frame))
    return replace(records, frame=records.frame.assign(annotation=rows), annotations=table.frame[kept])


def most_telling_first(names: Sequence[str]) -> list[str]:
    """The gene and the protein change, and then the other columns in their own order."""
    return list(
        dict.fromkeys([*columns.roles(names, {"gene": GENE, "change": PROTEIN_CHANGE}).values(), *names])
    )
