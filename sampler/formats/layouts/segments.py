"""Copy number along the genome: chromosome, start, end, and major and minor or total."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from sampler.errors import InputError
from sampler.formats.layouts import columns
from sampler.formats.layouts.counts import COPY_NUMBER
from sampler.formats.layouts.records import UNNAMED, Segments
from sampler.formats.text.choices import listed
from sampler.formats.text.delimited import UNHEADED
from sampler.formats.text.source import stem_of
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
    if not (PLACE.keys() <= found.keys() and ("total" in found or {"major", "minor"} <= found.keys())):
        return []
    frame = pd.DataFrame({"chromosome": columns.labels(table.frame[found.pop("chromosome")])})
    for role, column in found.items():
        frame[role] = numbers = table.floats(column, lines, whole=role in PLACE)
        if (bad := np.flatnonzero((numbers < 0) | (np.isnan(numbers) & (role in PLACE)))).size:
            raise InputError(
                f"{table.name}, line {lines[bad[0]]}, column {column!r}: it is empty or negative. "
                "Give positions and absolute copy numbers, not log ratios."
            )
    named = [] if sample else columns.find(table.columns, columns.SAMPLE)
    samples = columns.ids(table, named[:1]).to_numpy() if named else np.full(len(frame), sample)
    return [Segments(table.name, str(name), part) for name, part in frame.groupby(samples, sort=False)]


def matched(given: Sequence[Segments], samples: Sequence[str]) -> tuple[Segments, ...]:
    """Each with its sample: the one that it names, or the one in its file's name, or else every one."""
    result = []
    for each in given:
        stem = stem_of(each.source)
        inside = [
            s for s in samples if re.search(rf"(?<![^\W_]){re.escape(s)}(?![^\W_])", stem, re.IGNORECASE)
        ]
        names = [each.sample] if each.sample else sorted(inside, key=len)[-1:]
        result += [each._replace(sample=name) for name in names or (samples if len(given) == 1 else [])]
    for source in dict.fromkeys(each.source for each in given):
        if not any(each.source == source and each.sample in samples for each in result):
            raise InputError(
                f"{source} has segments for none of the samples, {listed(samples)}. Name the file after its "
                "sample, add a column named sample, or give --segments SAMPLE=FILE."
            )
    return tuple(result)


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
