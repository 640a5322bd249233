"""Two matrices with a row an item and a column a sample, matched by name."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from sampler.data import match_names
from sampler.errors import InputError
from sampler.formats.layouts import annotations, columns
from sampler.formats.layouts.measurements import squared
from sampler.formats.layouts.records import Records, from_matrices
from sampler.formats.text import entries
from sampler.formats.text.choices import Choices, picked
from sampler.formats.text.table import Table

LAYOUTS = {
    "depth": "matrices of variant reads and depth",
    "variances": "matrices of values and variances",
    "std_errors": "matrices of values and standard errors",
}
ROWS_TO_RULE_OUT_CHANCE = 3
"""With fewer rows than this, a sample could well have the same numbers in both files."""


def read(first: Table, second: Table, role: str, choices: Choices) -> Records:
    """The samples' numbers from both tables, in the first one's order. The second holds the `role`."""
    second = _with_column_names_of(first, second)
    tables, sources = (first, second), (first.name, second.name)
    chosen = [picked(choices.id_column, table.columns, "id_column", table.name) for table in tables]
    keys = chosen if choices.id_column else _keys(first, second)
    ids = [columns.unique_ids(table, key) for table, key in zip(tables, keys, strict=True)]
    numeric = [
        pd.Index([c for c in table.columns if c not in key and _may_be_sample(c, table, other)], dtype=str)
        for table, other, key in zip(tables, tables[::-1], keys, strict=True)
    ]
    _check_header(tables, numeric)
    if not any(keys) and len(ids[0]) != len(ids[1]):
        raise InputError(
            f"{first.name} has {len(ids[0]):,} rows but {second.name} has {len(ids[1]):,}, "
            "and no column names them. Give both the same rows, or add a column named id."
        )
    match_names(ids[0], ids[1], "row", sources)
    match_names(numeric[0], numeric[1], "column", sources)
    second = replace(second, frame=second.frame.iloc[ids[1].get_indexer(ids[0])])
    samples = [column for column in numeric[0] if _is_sample(column, first, second, ids[0])]
    if not samples:
        raise InputError(
            f"{first.name} and {second.name} hold the same numbers. Give two different files."
            if len(numeric[0])
            else f"{first.name} has no column of numbers. Give a header line and one column a sample."
        )
    left, right = (table.numbers(samples, ids[0], role == "depth").to_numpy() for table in (first, second))
    columns.refuse_totals(first, ids[0], left)
    if role == "depth":
        fields = {"alt": left, "depth": right} | columns.annotations(first, columns.others(first, samples))
    else:
        fields = {"value": left, "variance": squared(right) if role == "std_errors" else right}
    records = Records(LAYOUTS[role], sources, from_matrices(ids[0], samples, fields), paired=True)
    own = columns.others(second, [*first.columns, *keys[1]])
    both = (
        replace(first, frame=first.frame.join(second.frame[own].set_axis(first.frame.index)))
        if own
        else first
    )
    return annotations.attached(records, both, columns.others(both, samples), keys[0])


def _with_column_names_of(first: Table, second: Table) -> Table:
    """Rename columns that differ only in case, or as "LiM 1" does from R's "LiM.1"."""

    def unmatched(table: Table, other: Table) -> dict[str, str]:
        return {re.sub(r"[ ._]", "_", c.casefold()): c for c in table.columns if c not in other.frame}

    wanted = unmatched(first, second)
    names = {column: wanted[key] for key, column in unmatched(second, first).items() if key in wanted}
    return replace(second, frame=second.frame.rename(columns=names))


def _keys(first: Table, second: Table) -> tuple[list[str], list[str]]:
    """The columns that name the rows of each table: shared ones where possible."""
    shared = [column for column in first.columns if column in second.frame]
    text = [c for c in shared if columns.is_annotation(c) or (first.is_text(c) and second.is_text(c))]
    key = columns.key_columns(first, text)
    if key and not first.frame.duplicated(key).any():
        return key, key
    lead = first.columns[0], second.columns[0]
    if _overlap(first.frame[lead[0]], second.frame[lead[1]]) > 0.6 and not columns.is_annotation(lead[0]):
        # The names may be numbers. If a few names differ, that is an error to report, not a sample.
        return [lead[0]], [lead[1]]
    if key:
        return key, key
    for column in shared:
        if _overlap(first.frame[column], second.frame[column]) == 1:
            return [column], [column]
    left, right = (
        columns.key_columns(table, [c for c in table.columns if columns.is_annotation(c) or table.is_text(c)])
        for table in (first, second)
    )
    if bool(left) != bool(right):
        has, lacks, key = (first, second, left) if left else (second, first, right)
        raise InputError(
            f"{has.name} names its rows in column {key[0] or 1!r}, but {lacks.name} does not. "
            "Give both that column, under a header line."
        )
    return left, right


def _overlap(left: pd.Series, right: pd.Series) -> float:
    """The number of distinct labels that two columns share, as a fraction of the rows."""
    if len(left) < 2:
        return 0
    return len(set(columns.labels(left)) & set(columns.labels(right))) / len(left)


def _may_be_sample(column: str, table: Table, other: Table) -> bool:
    if column not in other.frame:
        return table.is_numeric(column) and not columns.is_annotation(column)
    if column == columns.ROW_NAMES:
        return False
    if table.numeric_share(column) or other.numeric_share(column):
        return True
    # What is left is text, or empty in both files: a sample in which nothing was measured.
    return not (table.is_text(column) or other.is_text(column) or columns.is_annotation(column))


def _is_sample(column: str, first: Table, second: Table, ids: pd.Index) -> bool:
    """An annotation is the same in both files; a sample is not, unless it is all zero or missing."""
    left, right = first.frame[column].to_numpy(), second.frame[column].to_numpy()
    # The two files may spell one number differently.
    pairs = ((i, _value(left[i], first), _value(right[i], second)) for i in np.flatnonzero(left != right))
    differences = ((row, one, other) for row, one, other in pairs if one != other)
    if not columns.is_annotation(column):
        blank = (_value(entry, first) in (0, None) for entry in left)
        return any(differences) or len(ids) < ROWS_TO_RULE_OUT_CHANCE or all(blank)
    for row, one, other in differences:
        if isinstance(one, float) and isinstance(other, float):
            raise InputError(
                f"{second.name}, row {ids[row]!r}, column {column!r}: {other:.12g} differs from {one:.12g} "
                f"in {first.name}. Make this annotation agree, or rename it if it is a sample."
            )
    return False


def _value(entry: str | float, table: Table) -> float | str | None:
    try:
        value = entries.number(entry, table.decimal, whole=True) if isinstance(entry, str) else entry
    except ValueError:
        return entry
    return None if np.isnan(value) else value


def _check_header(tables: tuple[Table, Table], numeric: list[pd.Index]) -> None:
    """Samples may be named by numbers, but then both files have the same ones."""
    for table, names, others in zip(tables, numeric, numeric[::-1], strict=True):
        if len(names) and all(map(entries.is_number_like, names)) and names.isin(others).mean() < 0.5:
            raise InputError(f"{table.name}: numbers stand where the header should. Add column names.")
