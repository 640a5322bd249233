"""Pairtree's .ssm, which lists the samples within each entry, and the JSON that names them."""

import json

import numpy as np
import pandas as pd

from sampler.errors import InputError
from sampler.formats.layouts import annotations, columns
from sampler.formats.layouts.records import Records, from_matrices
from sampler.formats.text.choices import Choices
from sampler.formats.text.table import Table

LISTS = {"alt": ("varreads",), "depth": ("totalreads",), "var_read_prob": ("varreadprob",)}
LAYOUT = "Pairtree"


def read(table: Table, choices: Choices) -> Records | None:
    found = columns.roles(table.columns, LISTS)
    if len(found) < len(LISTS) or columns.find(table.columns, columns.SAMPLE):
        return None
    key = columns.item_key(table, columns.others(table, found.values()), choices)
    ids = columns.ids(table, key)
    width = table.frame[found["alt"]].iloc[0].count(",") + 1
    fields = {role: _matrix(table, column, ids, width) for role, column in found.items()}
    samples = [f"sample {j + 1}" for j in range(width)]
    entries = from_matrices(ids, samples, fields | {"line": table.frame.index.to_numpy()})
    records = Records(LAYOUT, (table.name,), entries, numbered=not key)
    return annotations.attached(records, table, columns.others(table, found.values()), key)


def with_names(records: Records, name: str, text: str) -> Records:
    """With the samples named as in the JSON."""
    try:
        names = [str(sample) for sample in json.loads(text)["samples"]]
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise InputError(f'{name} is not Pairtree\'s JSON. Give one with a list named "samples".') from error
    if records.layout != LAYOUT:
        raise InputError(
            f"{name} names the samples of a Pairtree .ssm file. Give that too, or leave this out."
        )
    if not len(names) == len(set(names)) == len(records.samples):
        raise InputError(
            f"{name} names {len(set(names))} different samples, but {records.source} has "
            f"{len(records.samples)}. Give the JSON that was made with it."
        )
    return records.renaming(dict(zip(records.samples, names, strict=True))).noting(
        f"{name} names the samples."
    )


def _matrix(table: Table, column: str, ids: pd.Index, width: int) -> np.ndarray:
    lists = table.frame[column]
    lengths = lists.str.count(",").to_numpy() + 1
    if (bad := np.flatnonzero(lengths != width)).size:
        raise InputError(
            f"{table.name}, row {ids[bad[0]]!r}, column {column!r}: it lists {lengths[bad[0]]} samples, "
            f"not {width}. Give one number for each."
        )
    flat = Table(table.name, pd.DataFrame({column: ",".join(lists).split(",")}, dtype=object), ".")
    return flat.floats(column, ids.repeat(width), whole=False).reshape(-1, width)
