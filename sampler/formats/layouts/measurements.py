"""One table of values beside their uncertainties: wide (x, x_se) or long."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from sampler.errors import InputError
from sampler.formats.layouts import annotations, columns
from sampler.formats.layouts.records import Records, from_matrices, from_rows
from sampler.formats.text.choices import Ambiguous, Choices, listed, picked
from sampler.formats.text.table import ROW_NAMES, Table

VALUE = ("value", "estimate", "beta", "effect", "mean", "est")
UNCERTAINTY = {
    "variance_column": ("variance", "var"),
    "se_column": ("se", "sem", "stderr", "stderror", "standarderror"),
    "unknown": ("sd", "std", "sigma", "err", "error", "uncertainty", "unc"),
}
DIMENSION = ("dimension", "dim", "component", "pc", "variable", "feature", "measure", *columns.SAMPLE)


class MeasuredColumns(NamedTuple):
    """A dimension's name, its two columns, and the key of UNCERTAINTY that the second has."""

    name: str
    value: str
    uncertainty: str
    kind: str


def read(table: Table, choices: Choices) -> Records | None:
    measured = _measured(table, choices)
    if not measured:
        return None
    rest = columns.others(table, (column for each in measured for column in (each.value, each.uncertainty)))
    dimension = _dimension(table, rest, measured, choices)
    key = columns.item_key(table, rest, choices, dimension)
    ids = columns.ids(table, key)
    values = table.numbers([each.value for each in measured], ids, whole=False).to_numpy()
    spread = table.numbers([each.uncertainty for each in measured], ids, whole=False).to_numpy()
    variances = np.where([each.kind == "se_column" for each in measured], squared(spread), spread)
    fields = {"value": values, "variance": variances, "line": table.frame.index.to_numpy()}
    notes = [
        f"Read as {words}: {listed(found)}."
        for kind, words in (("variance_column", "variances"), ("se_column", "standard errors"))
        if (found := [each.uncertainty for each in measured if each.kind == kind])
    ]
    if unused := [column for column in rest if column not in (*key, dimension, ROW_NAMES)]:
        notes.append(f"Columns not used: {listed(unused)}.")
    if dimension is None:
        columns.refuse_totals(table, ids, values)
        entries = from_matrices(ids, [each.name for each in measured], fields)
        records = Records(
            "wide table of measurements", (table.name,), entries, tuple(notes), numbered=not key
        )
        return annotations.attached(records, table, rest, key)
    dimensions = columns.ids(table, [dimension])
    ids, renamed = _number_repeated_names(ids, dimensions, values[:, 0])
    if renamed:
        notes.append(f"Two items had one name, so the later is numbered: {listed(renamed)}.")
    entries = from_rows(ids, dimensions, {name: field.ravel() for name, field in fields.items()})
    records = Records("long table of measurements", (table.name,), entries, tuple(notes))
    return annotations.attached(records, table, [column for column in rest if column != dimension], key)


def squared(errors: np.ndarray) -> np.ndarray:
    """Variances. A negative error stays as it is, to be refused as the user wrote it."""
    with np.errstate(over="ignore"):
        return np.where(errors < 0, errors, errors**2)


def _measured(table: Table, choices: Choices) -> list[MeasuredColumns]:
    """Each column of values with its uncertainty: as chosen, or as the names say."""
    values = picked(choices.value_column, table.columns, "value_column", table.name)
    kinds = {
        column: kind
        for kind in ("variance_column", "se_column")
        for column in picked(getattr(choices, kind), table.columns, kind, table.name)
    }
    if values and len(values) == len(kinds) and len(set(kinds.values())) == 1:
        return [
            MeasuredColumns(value, value, *pair) for value, pair in zip(values, kinds.items(), strict=True)
        ]
    numbers = [column for column in table.columns if not table.is_text(column) and column != ROW_NAMES]
    found = _named(table, numbers, values, kinds)
    found = [each._replace(kind=kinds.get(each.uncertainty, each.kind)) for each in found]
    # Where a value has several uncertainties, the one chosen wins, and then the one whose kind is known.
    best: dict[str, MeasuredColumns] = {}
    for each in sorted(found, key=lambda each: (each.uncertainty not in kinds, each.kind == "unknown")):
        best.setdefault(each.value, each)
    for column in [*values, *kinds]:
        if column not in best and column not in [each.uncertainty for each in best.values()]:
            raise InputError(
                f"{table.name}, column {column!r}: its partner is not clear. Name the pair as in x and x_se "
                "(--value-column with --variance-column or --se-column names them, once for each dimension "
                "and in one order)."
            )
    measured = [best[column] for column in values or table.columns if column in best]
    if unknown := [each.uncertainty for each in measured if each.kind == "unknown"]:
        raise Ambiguous(
            f"{table.name} does not say whether {listed(unknown)} holds variances (--variance-column) or "
            "standard errors (--se-column).",
            "se_column",
            {"Standard errors": {"se_column": unknown}, "Variances": {"variance_column": unknown}},
        )
    return measured


def _named(
    table: Table, numbers: list[str], values: list[str], kinds: dict[str, str]
) -> list[MeasuredColumns]:
    """Pairs such as x and x_se, bx and bxse, beta_x and se_x, or value and se."""
    by_name = {columns.bare(column): column for column in numbers}
    found = [
        MeasuredColumns(column, column, by_name[name + "se"], "se_column")
        for name, column in by_name.items()
        if name and name + "se" in by_name
    ]
    for stem, roles in columns.by_stem(numbers, {"value": VALUE} | UNCERTAINTY).items():
        if value := by_name.get(columns.bare(stem), roles.get("value")):
            found += [
                MeasuredColumns(stem, value, roles[kind], kind) for kind in UNCERTAINTY if kind in roles
            ]
    lone = {column: kind for kind, column in columns.roles(numbers, UNCERTAINTY).items()} | kinds
    if found or not lone:
        return found
    free = [column for column in numbers if column not in lone and not columns.is_annotation(column)]
    candidates = values or columns.find(free, VALUE) or free
    if len(candidates) > 1:
        raise Ambiguous(
            f"It is not clear which column of {table.name} holds the values.", "value_column", free
        )
    return [MeasuredColumns(value, value, *pair) for value in candidates for pair in lone.items()]


def _dimension(
    table: Table, rest: list[str], measured: list[MeasuredColumns], choices: Choices
) -> str | None:
    """The column that names the dimension, if the table is long."""
    chosen = picked(choices.sample_column, table.columns, "sample_column", table.name)
    named = columns.find(rest, DIMENSION)
    labels = [
        c for c in rest if c != ROW_NAMES and (c in named or columns.is_annotation(c) or table.is_text(c))
    ]
    key = picked(choices.id_column, table.columns, "id_column", table.name)
    keys = [key] if key else [[column] for column in labels]
    one_row_each = any(table.frame.duplicated(k).mean() < 0.1 for k in keys)
    if not chosen and (one_row_each or (len(labels) < 2 and not named)):
        return None
    if len(measured) > 1 and (chosen or named):
        problem = f"{table.name} is a long table with several columns of values."
        raise Ambiguous(problem, "value_column", [each.value for each in measured])
    if len(measured) > 1 or columns.find(labels, columns.CHROMOSOME):
        return next(iter(chosen or named), None)
    if not (chosen or named):
        raise Ambiguous(
            f"It is not clear which column of {table.name} names the dimension.", "sample_column", labels
        )
    return (chosen or named)[0]


def _number_repeated_names(
    ids: pd.Index, dimensions: pd.Index, values: np.ndarray
) -> tuple[pd.Index, list[str]]:
    """A rare name with a second, different value in every dimension belongs to two items."""
    rows = pd.DataFrame({"id": ids, "dimension": dimensions, "value": values})
    second = rows.duplicated(["id", "dimension"]) & ~rows.duplicated()
    blocks = rows["id"][second].value_counts()
    repeated = blocks.index[blocks == dimensions.nunique()]
    if not 0 < len(repeated) <= 0.01 * ids.nunique():
        return ids, []
    return ids.where(~(second & ids.isin(repeated)), ids + " (2)"), list(repeated + " (2)")
