"""A table with one row a sample, which gives its patient, purity, timepoint or files."""

from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import PureWindowsPath

import numpy as np
import pandas as pd

from sampler.errors import InputError
from sampler.formats.layouts import columns, conventions
from sampler.formats.layouts.records import Records
from sampler.formats.text import entries
from sampler.formats.text.choices import listed
from sampler.formats.text.table import Table

ROLES = {
    "sample": columns.SAMPLE,
    "patient": columns.PATIENT,
    "purity": conventions.COPY_NUMBER["purity"],
    "timepoint": ("timepoint",),
}
DPCLUST = {"sample": ("subsample",), "patient": columns.SAMPLE}
"""In DPClust's master file, a "sample" is a patient."""
FILES = {
    "reads": ("datafile", "indeldatafiles", "maffn", "file", "filename", "vcf", "maf"),
    "segments": ("segfn", "segments"),
}
TEXT = (*DPCLUST["sample"], *FILES["reads"], *FILES["segments"])
DATE_FORMATS = ("ISO8601", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%b-%Y", "%d %b %Y", "%b %d, %Y")


@dataclass(frozen=True)
class Sheet:
    name: str
    rows: pd.DataFrame
    """Indexed by line, with a column for each of ROLES that the table has."""
    files: dict[str, pd.Series]
    """For each kind of FILES, the paths, indexed by the lines that name them."""
    notes: tuple[str, ...]

    def paths_of(self, kind: str, source: str) -> pd.Series:
        """The paths that end like this file's. The folders matter only if files share a name."""
        shared = np.array([_shared_ending(path, source) for path in self.files[kind]])
        return self.files[kind][shared == shared.max(initial=1)]

    def lines_naming(self, kind: str, source: str) -> pd.Index:
        return self.paths_of(kind, source).index.unique()


def is_one(table: Table) -> bool:
    found = _roles(table)
    if "sample" not in found:
        return False
    if _file_columns(table, "reads"):
        return not table.frame.duplicated([found["sample"], found.get("patient", found["sample"])]).any()
    return len(found) > 1 and table.frame[found["sample"]].is_unique


def read(table: Table) -> Sheet:
    found = _roles(table)
    names = {role: columns.ids(table, [found[role]]) for role in ("sample", "patient") if role in found}
    rows = pd.DataFrame(names).set_axis(table.frame.index)
    if "purity" in found:
        rows["purity"] = table.floats(found["purity"], names["sample"], whole=False)
    notes = conventions.unused(table, [found])
    if "timepoint" in found:
        rows["timepoint"], meaning = _timepoints(table, found["timepoint"], names["sample"])
        notes = (*meaning, *notes)
    files = {}
    for kind in FILES:
        paths = table.frame[_file_columns(table, kind)].stack().droplevel(1)
        files[kind] = paths[~paths.map(entries.is_missing).astype(bool)]
    return Sheet(table.name, rows, files, notes)


def applied(records: Records, sheet: Sheet) -> Records:
    """With what the sheet says of each sample, which it knows by name."""
    rows = sheet.rows.set_index("sample")
    normals = records.matched_normals
    if absent := [name for name in records.samples if name not in rows.index and name not in normals]:
        raise InputError(f"{sheet.name} has no row for sample {absent[0]!r} of {records.source}. Add one.")
    if rows.index.has_duplicates:
        raise InputError(
            f"{sheet.name} has several rows for sample {rows.index[rows.index.duplicated()][0]!r}, and does "
            f"not say which is that of {records.source}. Give each row its own file."
        )
    fields = {role: records.of_samples(rows[role]) for role in rows}
    note = f"{sheet.name} gives each sample's {' and '.join(fields) or 'name'}."
    return replace(records, frame=records.frame.assign(**fields)).noting(note, *sheet.notes)


def applied_to_file(records: Records, sheet: Sheet) -> Records:
    """With what the sheet says of one file. A file of one tumour takes the name in its row."""
    lines = sheet.lines_naming("reads", records.sources[0])
    if lines.empty:
        return applied(records, sheet)
    rows = sheet.rows.loc[lines]
    own = [name for name in records.samples if name not in records.matched_normals]
    if len(own) == 1 and len(lines) == 1:
        records = records.renaming({own[0]: rows["sample"].iloc[0]})
    return applied(records, replace(sheet, rows=rows))


def files_not_given(sheet: Sheet, sources: list[str]) -> list[str]:
    """A note, if the sheet names other files than these."""
    given = {path for kind in FILES for source in sources for path in sheet.paths_of(kind, source)}
    absent = [path for kind in FILES for path in sheet.files[kind] if path not in given]
    return [f"{sheet.name} names files that were not given: {listed(absent)}."] if absent else []


def _roles(table: Table) -> dict[str, str]:
    found = columns.roles(table.columns, ROLES)
    dpclust = columns.roles(table.columns, DPCLUST)
    return found | dpclust if len(dpclust) == len(DPCLUST) and _file_columns(table, "reads") else found


def _file_columns(table: Table, kind: str) -> list[str]:
    return [column for column in columns.find(table.columns, FILES[kind]) if table.is_text(column)]


def _shared_ending(first: str, second: str) -> int:
    """How many parts two paths share, from the file's name back. Either kind of slash divides them."""
    pairs = zip(*(PureWindowsPath(path).parts[::-1] for path in (first, second)), strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))


def _timepoints(table: Table, column: str, samples: pd.Index) -> tuple[np.ndarray, tuple[str, ...]]:
    """Numbers, with a note of what they mean if the table has dates or labels."""
    labels = pd.Series(columns.labels(table.frame[column]), dtype=object)
    labels = labels.mask(labels.map(entries.is_missing))
    if labels.dropna().str.fullmatch(r"\d+([-/.])\w+\1\d+([ T].*)?|\d+ \w+ \d{4}|\w+ \d+, \d{4}").any():
        return _days(labels)
    if all(map(entries.is_number_like, labels.dropna())):
        return table.floats(column, samples, whole=False), ()
    codes, order = pd.factorize(labels)
    return np.where(codes < 0, np.nan, codes), (f"Timepoints are numbered from 0: {listed(order)}.",)


def _days(labels: pd.Series) -> tuple[np.ndarray, tuple[str, ...]]:
    """Days from the first date, if the dates can be read in only one way."""
    readings = [pd.to_datetime(labels, format=each, errors="coerce", utc=True) for each in DATE_FORMATS]
    whole = [dates for dates in readings if dates.count() == labels.count()]
    if not whole or not all(dates.equals(whole[0]) for dates in whole):
        note = "The timepoints are not used, since their dates are not clear. Write them as 2024-01-31."
        return np.full(len(labels), np.nan), (note,)
    first = whole[0].min()
    days = (whole[0] - first) / pd.Timedelta(days=1)
    return days.to_numpy(float), (f"Timepoints are days from {first:%Y-%m-%d}.",)
