"""What both kinds of data have: named items and samples, and errors that point at an entry."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from sampler.annotations import Drivers, checked_annotations, checked_drivers
from sampler.errors import InputError


class Data:
    """N items observed in M samples (or dimensions).

    `roster` has one entry for every input item, in input order: the reason that it was left out, or "".
    `notes` are sentences that say how the input was read and what was assumed.
    Data are read-only, since runs and results share them. To change them, make new ones.
    """

    ids: pd.Index
    samples: pd.Index
    roster: pd.Series
    notes: tuple[str, ...]
    values: np.ndarray
    """N x M observations, NaN where missing. VAFs for read counts."""
    variances: np.ndarray
    """N x M sampling variances of `values`, NaN where missing."""

    _frozen = False

    def __setattr__(self, name: str, value: Any) -> None:
        if self._frozen:
            raise AttributeError(f"Data are read-only. Make new {type(self).__name__} with another {name}.")
        super().__setattr__(name, value)

    def _freeze(self, *arrays: np.ndarray) -> None:
        for array in arrays:
            array.flags.writeable = False
        self._frozen = True

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.ids), len(self.samples)

    @property
    def annotations(self) -> pd.DataFrame:
        """The input's other columns about the items, as text, indexed as `roster`. A missing entry is ""."""
        return self._annotations.frame()

    @property
    def drivers(self) -> pd.Series:
        """The label to show for each driver, such as "TP53 R175H", indexed by some of `ids`."""
        return self._drivers.frame()["driver"]

    def _annotate(self, annotations: pd.DataFrame | None, drivers: Drivers) -> None:
        self._annotations = checked_annotations(annotations, self.roster.index)
        self._drivers = checked_drivers(drivers, self.ids)

    def __repr__(self) -> str:
        return "{}({:,} items x {:,} samples)".format(type(self).__name__, *self.shape)

    def _take_tables(
        self, first: Any, second: Any, sources: Sequence[str], roster: pd.Series | None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Take the names of two tables, and return their numbers in one order."""
        left, right = named_table(first, sources[0]), named_table(second, sources[1])
        if all(isinstance(table, pd.DataFrame | pd.Series) for table in (first, second)):
            match_names(left.index, right.index, "row", sources)
            if left.shape[1] > 1 or right.shape[1] > 1:
                match_names(left.columns, right.columns, "column", sources)
                right = right[left.columns]
            right = right.loc[left.index]
        elif left.shape != right.shape:
            raise InputError(
                f"{sources[0]} has shape {left.shape} but {sources[1]} has shape {right.shape}. "
                "Give both one row an item and one column a sample."
            )
        named = right if isinstance(second, pd.DataFrame) and not isinstance(first, pd.DataFrame) else left
        self.ids, self.samples = named.index, named.columns
        self.roster = pd.Series("", index=self.ids) if roster is None else roster.copy()
        kept = self.roster.index[self.roster == ""]
        if not (self.roster.index.is_unique and len(kept) == len(self.ids) and self.ids.isin(kept).all()):
            raise InputError(f"The roster must name each row of {sources[0]} once, with no reason beside it.")
        return self._numbers(left, sources[0]), self._numbers(right, sources[1])

    def _numbers(self, table: pd.DataFrame, source: str) -> np.ndarray:
        numbers = table.apply(pd.to_numeric, errors="coerce").to_numpy(float, na_value=np.nan)
        unread = np.isnan(numbers) & table.notna().to_numpy()
        if unread.any():
            self._refuse(unread, source, table.to_numpy(), "is not a number. Correct it or leave it empty.")
        return np.array(numbers, order="C")

    def _refuse(self, bad: np.ndarray, source: str, entries: np.ndarray, problem: str) -> None:
        """Raise for the first bad entry, if there is one."""
        if not bad.any():
            return
        row, column = np.argwhere(bad)[0]
        entry = entries[row, column]
        shown = f"{entry:.12g}" if isinstance(entry, float) else repr(entry)
        others = f" {bad.sum():,} cells have this fault." if bad.sum() > 1 else ""
        raise InputError(
            f"{source}, row {self.ids[row]!r}, column {self.samples[column]!r}: {shown} {problem}{others}"
        )


def named_table(table: Any, source: str) -> pd.DataFrame:
    """A table with unique names as text. Arrays are numbered from 1; one dimension is one sample."""
    try:
        frame = pd.DataFrame(table)
    except ValueError as error:
        raise InputError(f"{source} is not a table. Give one row an item and one column a sample.") from error
    if frame.empty:
        raise InputError(f"{source} has no {'columns' if len(frame) else 'rows'} of data. Check the file.")
    if not isinstance(table, pd.DataFrame | pd.Series):
        frame.index, frame.columns = frame.index + 1, [f"sample {j + 1}" for j in range(frame.shape[1])]
    frame = frame.set_axis(frame.index.to_flat_index().astype(str)).set_axis(frame.columns.map(str), axis=1)
    for kind, names in (("row", frame.index), ("column", frame.columns)):
        if names.has_duplicates:
            raise InputError(
                f"{source} has more than one {kind} named {names[names.duplicated()][0]!r}. "
                "Remove or rename the repeat."
            )
    return frame


def match_names(left: pd.Index, right: pd.Index, kind: str, sources: Sequence[str]) -> None:
    """Raise for the first name that only one side has."""
    if left.equals(right):
        return
    for names, others, (has, lacks) in ((left, right, sources), (right, left, sources[::-1])):
        absent = names[~names.isin(others)]
        if len(absent):
            more = f" (and {len(absent) - 1:,} more)" if len(absent) > 1 else ""
            spare = others[~others.isin(names)]
            instead = f"; it has {spare[0]!r} instead" if len(spare) else ""
            raise InputError(
                f"{has} has {kind} {absent[0]!r}{more}, which {lacks} lacks{instead}. "
                f"Give both the same {kind} names."
            )
