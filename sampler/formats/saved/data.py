"""The data of a saved run, as a record of plain values and arrays."""

from typing import Any

import numpy as np
import pandas as pd

from sampler.data import CopyNumber, Counts, Data, Measurements
from sampler.formats.saved.checks import require

TABLES: dict[type[Data], tuple[str, ...]] = {Counts: ("alt", "depth"), Measurements: ("values", "variances")}
KEYWORDS: dict[type[Data], tuple[str, ...]] = {
    Counts: ("haploid", "chromosomes", "timepoints"),
    Measurements: (),
}
"""Further attributes, which the constructor takes and checks under the same names. Naming one here is all
that saving and comparing it needs. A file that lacks it gets the constructor's default."""


def to_record(data: Data) -> dict[str, Any]:
    kind = Counts if isinstance(data, Counts) else Measurements
    record = {
        "samples": data.samples.tolist(),
        "ids": data.ids.tolist(),
        "notes": data.notes,
        "roster": [data.roster.index.tolist(), data.roster.tolist()],
        # Pairs, since a column or an item may be named "array", which as a key stands for an array.
        "annotations": [[name, column.tolist()] for name, column in data.annotations.items()],
        "drivers": [list(pair) for pair in data.drivers.items()],
    }
    if isinstance(data, Counts):
        record["copy_number"] = data.copy_number and data.copy_number._asdict()
    return record | {name: getattr(data, name) for name in (*TABLES[kind], *KEYWORDS[kind])}


def from_record(record: dict[str, Any]) -> Data:
    kind = Counts if "alt" in record else Measurements
    first, second = (pd.DataFrame(record[name], record["ids"], record["samples"]) for name in TABLES[kind])
    names, reasons = record["roster"]
    require(all(isinstance(text, str) for text in (*names, *reasons, *record["notes"])))
    keywords = {name: record[name] for name in KEYWORDS[kind] if name in record}
    keywords["annotations"] = pd.DataFrame(dict(record.get("annotations", ())), names, dtype=object)
    keywords["drivers"] = dict(record.get("drivers", ()))
    if kind is Counts and record["copy_number"]:
        keywords["copy_number"] = CopyNumber(**record["copy_number"])
    return kind(first, second, roster=pd.Series(reasons, names), notes=record["notes"], **keywords)


def same_data(first: Data, second: Data) -> bool:
    """Whether all that is saved of them is equal, but for the notes, which name the files."""
    return _equal(to_record(first) | {"notes": ()}, to_record(second) | {"notes": ()})


def _equal(first: Any, second: Any) -> bool:
    if type(first) is not type(second):
        return False
    if isinstance(first, dict):
        return first.keys() == second.keys() and all(_equal(first[key], second[key]) for key in first)
    if isinstance(first, np.ndarray):
        return np.array_equal(first, second, equal_nan=first.dtype.kind == "f")
    return bool(first == second)
