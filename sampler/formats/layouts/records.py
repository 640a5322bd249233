"""What every layout is read into: one record for each item in each sample."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from sampler.errors import InputError
from sampler.formats.text.choices import listed

UNNAMED = ""
"""The sample of a file that does not name it."""
NORMAL = ("normal", "matched_normal", "germline", "dna_normal", "rna_normal")
COPY_NUMBER = ("major", "minor", "total", "normal", "purity", "error_rate", "var_read_prob")
NUMBERS = ("alt", "depth", "value", "variance", *COPY_NUMBER)


class Segments(NamedTuple):
    """One sample's copy number: chromosome, start, end, and major and minor or total."""

    source: str
    sample: str
    frame: pd.DataFrame
    notes: tuple[str, ...] = ()


class Purity(NamedTuple):
    """One sample's purity, from the summary that a caller of copy number writes."""

    source: str
    sample: str
    value: float


@dataclass(frozen=True)
class Records:
    layout: str
    sources: tuple[str, ...]
    frame: pd.DataFrame
    """Indexed by item and sample, in input order. Its columns are some of NUMBERS, and may include line,
    chromosome, position, patient, timepoint and filter (the reason to leave a variant out, or "")."""
    notes: tuple[str, ...] = ()
    normals: tuple[str, ...] = ()
    """Samples that the files declare to be matched normals."""
    numbered: bool = False
    """Whether the items are known only by their row numbers."""
    paired: bool = False
    """Whether the two sources are a pair of matrices."""
    guessed_patients: bool = False
    segments: tuple[Segments, ...] = ()
    annotations: pd.DataFrame | None = None
    """The files' other columns. The column `annotation` of `frame` has each record's place among its rows."""

    @property
    def source(self) -> str:
        return listed(self.sources, 3)

    @property
    def are_counts(self) -> bool:
        return "alt" in self.frame

    @cached_property
    def samples(self) -> list[str]:
        return list(self.codes("sample")[1])

    @cached_property
    def matched_normals(self) -> set[str]:
        """Those declared, and those that are named as one, unless there is no other sample."""
        normals = {name for name in self.samples if name in self.normals or name.lower() in NORMAL}
        return normals if self.are_counts and len(normals) < len(self.samples) else set()

    @property
    def patients(self) -> list[str]:
        return list(self.frame["patient"].dropna().unique()) if "patient" in self.frame else []

    def codes(self, level: str) -> tuple[np.ndarray, pd.Index]:
        """Each record's place among the items or samples, and their names in input order."""
        index, k = self.frame.index, ("item", "sample").index(level)
        codes, used = pd.factorize(index.codes[k])
        return codes, index.levels[k][used]

    def of_samples(self, values: Mapping[str, object] | pd.Series) -> np.ndarray:
        """A value for each record from one for each sample, or NaN."""
        codes, samples = self.codes("sample")
        return pd.Series(values).reindex(samples).to_numpy()[codes]

    def where(self, keep: np.ndarray) -> Records:
        return self if keep.all() else replace(self, frame=self.frame[keep])

    def noting(self, *notes: str) -> Records:
        return replace(self, notes=(*self.notes, *notes))

    def renaming(self, samples: Mapping[str, str]) -> Records:
        index = self.frame.index
        names = [samples.get(name, name) for name in index.levels[1]]
        codes, names = pd.factorize(pd.Index(names, dtype=str))
        index = pd.MultiIndex([index.levels[0], names], [index.codes[0], codes[index.codes[1]]])
        return replace(self, frame=self.frame.set_axis(index))


def from_rows(ids: Sequence[str], samples: Sequence[str], fields: Mapping[str, np.ndarray]) -> pd.DataFrame:
    """The frame of `Records`, from fields with one value for each record."""
    codes, levels = zip(*(pd.Index(names, dtype=str).factorize() for names in (ids, samples)), strict=True)
    return _frame(levels, codes, fields)


def from_matrices(ids: pd.Index, samples: Sequence[str], fields: Mapping[str, np.ndarray]) -> pd.DataFrame:
    """The frame of `Records`, from N x M fields and from fields with one value for each item."""
    (rows, names), width = ids.factorize(), len(samples)
    flat = {name: field.ravel() if field.ndim == 2 else field.repeat(width) for name, field in fields.items()}
    codes = rows.repeat(width), np.tile(np.arange(width), len(ids))
    return _frame((names, pd.Index(samples, dtype=str)), codes, flat)


def joined(parts: Sequence[Records]) -> Records:
    if len(parts) == 1:
        return parts[0]
    for part in parts:
        if part.are_counts != parts[0].are_counts:
            raise InputError(
                f"Of {parts[0].source} and {part.source}, one holds read counts and the other measurements. "
                "Give one kind at a time."
            )
        if part.numbered:
            raise InputError(
                f"{part.source} does not name its rows, so they cannot be matched with another file's. "
                "Add a column named id, or chromosome and position."
            )
        if ("patient" in part.frame) != ("patient" in parts[0].frame):
            raise InputError(
                f"Of {parts[0].source} and {part.source}, only one names its patients. Give both that column."
            )
    frame, annotations = _stacked(parts)
    names = frame.index.unique(0)
    if len(twice := names[names.str.startswith("chr") & names.str[3:].isin(names)]):
        raise InputError(
            f"{listed(part.source for part in parts)}: {twice[0]!r} is also spelt {twice[0][3:]!r}. "
            "Name the chromosomes alike in every file."
        )
    return Records(
        " and ".join(dict.fromkeys(part.layout for part in parts)),
        tuple(source for part in parts for source in part.sources),
        frame,
        tuple(dict.fromkeys(note for part in parts for note in part.notes)),
        tuple(normal for part in parts for normal in part.normals),
        annotations=annotations,
    )


def _stacked(parts: Sequence[Records]) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    """The parts' frames as one, and their annotations as one."""
    frames: list[pd.DataFrame] = []
    tables: list[pd.DataFrame] = []
    for part in parts:
        frames.append(part.frame)
        if part.annotations is not None:
            frames[-1] = part.frame.assign(annotation=part.frame["annotation"] + sum(map(len, tables)))
            tables.append(part.annotations)
    return pd.concat(frames), pd.concat(tables) if tables else None


def _frame(levels: Sequence, codes: Sequence, fields: Mapping[str, np.ndarray]) -> pd.DataFrame:
    columns = {name: pd.Series(field, dtype=field.dtype, copy=False) for name, field in fields.items()}
    return pd.DataFrame(columns, copy=False).set_axis(pd.MultiIndex(levels, codes, verify_integrity=False))
