"""Read counts, with their copy number."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sampler.annotations import Drivers
from sampler.data.base import Data, match_names, named_table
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
            values = named_table(values, name).iloc[:, 0]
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
                value = named_table(value, name).reindex(index=self.ids, columns=self.samples)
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
