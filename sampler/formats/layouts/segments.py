"""Copy number along the genome: chromosome, start, end, and major and minor or total."""

import re

import numpy as np
import pandas as pd

from sampler.errors import InputError
from sampler.formats.layouts import columns, conventions
from sampler.formats.layouts.conventions import COPY_NUMBER
from sampler.formats.layouts.records import UNNAMED, Segments
from sampler.formats.text.delimited import UNHEADED
from sampler.formats.text.table import Table

PLACE = {"chromosome": columns.CHROMOSOME, "start": columns.START, "end": columns.END}
COPIES = {
    "major": COPY_NUMBER["major"],
    "minor": COPY_NUMBER["minor"],
    "total": (*COPY_NUMBER["total"], "segmentmean"),
}


def read(table: Table, sample: str = UNNAMED) -> list[Segments]:
    """Each sample's segments, or nothing if the table is something else."""
    lines = table.frame.index.astype(str)
    found = _unheaded(table, lines) or columns.roles(table.columns, PLACE | COPIES)
    found = conventions.found_together(table.columns) | found
    if not (PLACE.keys() <= found.keys() and ("total" in found or {"major", "minor"} <= found.keys())):
        return []
    table = conventions.counted_from_one(table, found)
    chromosomes = columns.labels(table.frame[found.pop("chromosome")])
    fields = {role: table.floats(column, lines, whole=role in PLACE) for role, column in found.items()}
    fields = conventions.as_meant(table, found, lines, fields)
    for role, numbers in fields.items():
        if (bad := np.flatnonzero((numbers < 0) | (np.isnan(numbers) & (role in PLACE)))).size:
            raise InputError(
                f"{table.name}, line {lines[bad[0]]}, column {found[role]!r}: it is empty or negative. "
                "Give positions and absolute copy numbers, not log ratios."
            )
    frame, notes = pd.DataFrame({"chromosome": chromosomes, **fields}), conventions.unused(table, [found])
    named = [] if sample else columns.find(table.columns, columns.SAMPLE)
    samples = columns.ids(table, named[:1]).to_numpy() if named else np.full(len(frame), sample)
    return [Segments(table.name, str(name), part, notes) for name, part in frame.groupby(samples, sort=False)]


def _unheaded(table: Table, lines: pd.Index) -> dict[str, str]:
    """sciClone's files end in the total, with or without a count of probes before it."""
    if table.columns != list(UNHEADED[: len(table.columns)]) or len(table.columns) < 4:
        return {}
    start, end, *copies = table.numbers(table.columns[1:], lines, whole=False).to_numpy().T
    if not (start <= end).all():
        return {}
    place = dict(zip(PLACE, UNHEADED, strict=False))
    if len(copies) == 1 or re.search(r"\.cn(\.gz)?$", table.name) or (copies[1] % 1 > 0).any():
        return place | {"total": table.columns[-1]}
    raise InputError(
        f"{table.name} has no header, so its last two columns may be major and minor, or probes and total. "
        "Add one: chromosome, start, end, and then major, minor or probes, total_cn."
    )
