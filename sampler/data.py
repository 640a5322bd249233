"""Validated inputs: read counts, and measurements with their variances."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sampler.annotations import Drivers, checked_annotations, checked_drivers
from sampler.errors import InputError

MAX_DEPTH = 10**9
COPY_NUMBER_BOUNDS = {
    "major": (0.5, 1000),
    "minor": (0, 1000),
    "normal": (0.5, 1000),
    "purity": (0.001, 1),
    "error_rate": (0, 0.25),
}


class CopyNumber(NamedTuple):
    """What turns a cell fraction into a VAF. Each field is a number, one number a sample, or N x M.

    A purity of None or NaN is not known, and is estimated from the reads.
    """

    major: Any = 1
    minor: Any = 1
    normal: Any = 2
    purity: Any = None
    error_rate: Any = 0.001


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
        left, right = _frame(first, sources[0]), _frame(second, sources[1])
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


class Counts(Data):
    """Variant reads and total depth of N mutations in M samples. A missing entry is depth 0.

    DataFrames are matched by their row and column names; `sources` names the two in error messages.
    `haploid` marks the mutations at loci with one copy, such as a man's X, for use without copy number.
    `chromosomes` has a name for each mutation, or "" where it is not known.
    `timepoints` has a number for each sample, in any one unit, or NaN where it is not known.
    """

    def __init__(
        self,
        alt: Any,
        depth: Any,
        copy_number: CopyNumber | None = None,
        *,
        haploid: Any = False,
        chromosomes: Any = "",
        timepoints: Any = None,
        sources: Sequence[str] = ("alt", "depth"),
        roster: pd.Series | None = None,
        notes: Sequence[str] = (),
        annotations: pd.DataFrame | None = None,
        drivers: Drivers = None,
    ) -> None:
        self.notes = tuple(notes)
        alt, depth = self._take_tables(alt, depth, sources, roster)
        self._annotate(annotations, drivers)
        for reads, source in zip((alt, depth), sources, strict=True):
            self._refuse(reads < 0, source, reads, "is negative. Give a number of reads, or leave it empty.")
            self._refuse(reads > MAX_DEPTH, source, reads, f"is above the limit of {MAX_DEPTH:,} reads.")
            self._refuse(reads % 1 > 0, source, reads, "is not a whole number. Give reads, not fractions.")
        self._refuse(
            alt > depth,
            sources[0],
            alt,
            f"variant reads are more than the depth in {sources[1]}. "
            "Give total depth, not reference reads, and check that the two are not swapped.",
        )
        missing = np.isnan(alt) | np.isnan(depth)
        self.alt: np.ndarray = np.where(missing, 0, alt).astype(np.int32)
        self.depth: np.ndarray = np.where(missing, 0, depth).astype(np.int32)
        if not self.depth.any():
            raise InputError(f"{sources[1]} has no reads: every depth is 0 or empty. Check the file.")
        self.copy_number = copy_number and self._checked(copy_number, sources[0])
        self.haploid = self._per_item(haploid, "haploid", bool)
        self.chromosomes = self._per_item(chromosomes, "chromosomes", str)
        self.timepoints = self._checked_timepoints(timepoints)
        self._freeze(self.alt, self.depth, self.haploid, self.chromosomes, *(self.copy_number or ()))

    def take(self, rows: np.ndarray) -> Counts:
        """These mutations alone, without their names."""
        copy_number = self.copy_number and CopyNumber(*(field[rows] for field in self.copy_number))
        return Counts(self.alt[rows], self.depth[rows], copy_number, haploid=self.haploid[rows])

    @property
    def purity(self) -> np.ndarray:
        """Each sample's purity as it was given, or NaN."""
        if self.copy_number is None:
            return np.full(len(self.samples), np.nan)
        return np.median(self.copy_number.purity, axis=0)

    def _per_item(self, values: Any, name: str, kind: type) -> np.ndarray:
        """A Series is matched by its names. A missing value is False, or ""."""
        if np.shape(values) not in ((), (len(self.ids),)):
            raise InputError(f"{name} must have one value for each of the {len(self.ids):,} mutations.")
        if isinstance(values, pd.Series):
            values = _frame(values, name).iloc[:, 0]
            match_names(self.ids, values.index, "row", ("The table of reads", name))
            values = values.loc[self.ids]
        entries = np.broadcast_to(np.asarray(values), len(self.ids))
        return np.array(np.where(pd.isna(entries), kind(), entries), kind)

    def _checked_timepoints(self, given: Any) -> np.ndarray:
        """A Series or a dict is matched by its names."""
        if given is None or isinstance(given, pd.Series | dict):
            given = pd.Series(given, dtype=object).rename(str).reindex(self.samples)
        problem = f"timepoints must have a finite number, or NaN, for each of {len(self.samples):,} samples."
        try:
            times = np.array(given, float)
        except (TypeError, ValueError) as error:
            raise InputError(problem) from error
        if times.shape != (len(self.samples),) or np.isinf(times).any():
            raise InputError(problem)
        times.flags.writeable = False
        return times

    def _checked(self, given: CopyNumber, source: str) -> CopyNumber:
        """Every field as N x M floats. An entry without reads need not have a value."""
        fields = {}
        for name, value in given._asdict().items():
            if isinstance(value, pd.DataFrame):
                value = _frame(value, name).reindex(index=self.ids, columns=self.samples)
            elif isinstance(value, pd.Series | dict):
                value = pd.Series(value).rename(str).reindex(self.samples)
            try:
                entries = np.broadcast_to(np.asarray(value, float), self.shape)
            except ValueError as error:
                raise InputError(
                    f"{name} must be a number, one number a sample, or a table of shape {self.shape}."
                ) from error
            low, high = COPY_NUMBER_BOUNDS[name]
            allowed = (low <= entries) & (entries <= high)
            bad = ~allowed & (self.depth > 0) & ~(np.isnan(entries) & (name == "purity"))
            self._refuse(bad, source, entries, f"is given as {name}, which must be from {low:g} to {high:g}.")
            # Purity and errors are much alike within a sample, and copy number at a locus.
            gaps = pd.DataFrame(np.where(allowed, entries, np.nan))
            axis = 0 if name in ("purity", "error_rate") else 1
            filled = gaps if allowed.all() else gaps.ffill(axis=axis).bfill(axis=axis)
            default = CopyNumber._field_defaults[name]
            fields[name] = np.array(filled if default is None else filled.fillna(default), order="C")
        return CopyNumber(**fields)

    @property
    def values(self) -> np.ndarray:  # type: ignore[override]
        return self.alt / np.where(self.depth > 0, self.depth, np.nan)

    @property
    def variances(self) -> np.ndarray:  # type: ignore[override]
        # Half a read each way keeps a VAF of 0 or 1 from looking exact.
        vaf = (self.alt + 0.5) / (self.depth + 1.0)
        return vaf * (1 - vaf) / np.where(self.depth > 0, self.depth, np.nan)


class Measurements(Data):
    """N x M values, each with its own variance. Variance 0 is an exact value; NaN is a missing one.

    DataFrames are matched by their row and column names; `sources` names the two in error messages.
    """

    def __init__(
        self,
        values: Any,
        variances: Any,
        *,
        sources: Sequence[str] = ("values", "variances"),
        roster: pd.Series | None = None,
        notes: Sequence[str] = (),
        annotations: pd.DataFrame | None = None,
        drivers: Drivers = None,
    ) -> None:
        self.notes = tuple(notes)
        values, variances = self._take_tables(values, variances, sources, roster)
        self._annotate(annotations, drivers)
        self._refuse(np.isinf(values), sources[0], values, "is not finite. Leave a missing value empty.")
        self._refuse(variances < 0, sources[1], variances, "is negative. Give 0 for an exact value, or more.")
        self._refuse(
            np.isnan(variances) & ~np.isnan(values),
            sources[1],
            variances,
            "(empty) stands beside a value. Give its uncertainty, 0 if exact, or empty the value too.",
        )
        missing = np.isnan(values) | np.isinf(variances)
        if missing.all():
            raise InputError(f"{sources[0]} has no values: every cell is empty. Check the file.")
        self.values = np.where(missing, np.nan, values)
        self.variances = np.where(missing, np.nan, variances)
        self._freeze(self.values, self.variances)


def _frame(table: Any, source: str) -> pd.DataFrame:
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
