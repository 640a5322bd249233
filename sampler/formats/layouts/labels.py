"""Known labels for items, such as disease or site, read from a table."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from sampler.errors import InputError
from sampler.formats.layouts import columns
from sampler.formats.text.choices import listed
from sampler.formats.text.delimited import read_table
from sampler.formats.text.entries import NO_LABEL
from sampler.formats.text.source import File
from sampler.formats.text.table import ROW_NAMES, Table
from sampler.posterior.groups import Association, associate

if TYPE_CHECKING:
    from sampler.result import Result


@dataclass(frozen=True, eq=False)
class Labels:
    table: pd.DataFrame
    """A row for each item that the file names, and a column for each kind of label. NaN is no label."""
    notes: tuple[str, ...]
    """The names that only one side has."""

    def against(self, result: Result) -> dict[str, Association]:
        table = self.table.reindex(result.data.ids)
        return {name: associate(result.labels, table[name], result.settings.seed) for name in table}


def read_labels(file: File, ids: pd.Index, only: Sequence[str] = ()) -> Labels:
    """The file's labels for the items with these names. The column that has most of them is the key.

    If a column has one of the spellings in `only`, the other labels are ignored.
    """
    table = read_table(file, lambda _: True)
    key, names = _key(table, ids)
    if key[0] in ids:
        raise InputError(f"{table.name} starts with the item {key[0]!r}. Add a header, such as: id, group.")
    labels = table.frame.drop(columns=[*key, ROW_NAMES], errors="ignore").astype(str).set_axis(names)
    labels = labels[columns.find(labels.columns, only)[:1] or labels.columns]
    labels = labels.mask(labels.isin(NO_LABEL))
    spare, lacking = names[~names.isin(ids)].unique(), ids[~ids.isin(names)]
    _refuse_misspelt(table.name, spare, lacking)
    if len(lacking) == len(ids):
        raise InputError(
            f"{table.name} names none of the items: it has {names[0]!r} where the data have names like "
            f"{ids[0]!r}. Give a header line, and a column of the data's names."
        )
    labels = labels[names.isin(ids)].dropna(axis=1, how="all")
    if labels.empty:
        raise InputError(f"{table.name} has no labels. Add a column of them beside the names.")
    labels = labels[~labels.reset_index(allow_duplicates=True).duplicated().to_numpy()]
    if (repeated := labels.index[labels.index.duplicated()]).size:
        raise InputError(f"{table.name} has rows that disagree about {repeated[0]!r}. Keep one of them.")
    unmatched = {
        f"In {table.name} but not in the data": spare,
        f"In the data but not in {table.name}": lacking,
    }
    notes = tuple(f"{where}: {listed(found, 5)}." for where, found in unmatched.items() if len(found))
    return Labels(labels.loc[ids[ids.isin(names)]], notes)


def _key(table: Table, ids: pd.Index) -> tuple[list[str], pd.Index]:
    """One column, or a locus spread over several, and the name that it gives each row."""
    keys = [columns.key_columns(table, table.columns), *([column] for column in table.columns)]
    named = [(key, pd.Index(columns.joined(table, key), dtype=str)) for key in keys if key]
    return max(named, key=lambda pair: (ids.isin(pair[1]).sum(), pair[0] == table.columns[:1]))


def _refuse_misspelt(source: str, spare: pd.Index, lacking: pd.Index) -> None:
    """A spreadsheet turns 01005 into 1005, and R into X01005. Such items would lose their labels."""

    def normalised(name: str) -> str:
        return re.sub(r"[\W_]+", ".", re.sub(r"^x?0*(?=\d)", "", name.casefold()))

    wanted = {normalised(name): name for name in lacking}
    for name in spare:
        if normalised(name) in wanted:
            raise InputError(
                f"{source} has {name!r} where the data have {wanted[normalised(name)]!r}. Spell them alike; "
                "in a spreadsheet, format the column as text."
            )
