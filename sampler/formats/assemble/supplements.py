"""The files that add to reads or values: segments, purities and sample sheets."""

from dataclasses import dataclass, field, replace

import numpy as np

from sampler.errors import InputError
from sampler.formats.assemble import naming
from sampler.formats.layouts import purity, sample_sheet, segments
from sampler.formats.layouts.records import Purity, Records, Segments
from sampler.formats.layouts.sample_sheet import Sheet
from sampler.formats.text.choices import listed
from sampler.formats.text.table import Table


@dataclass
class Supplements:
    copies: list[Segments] = field(default_factory=list)
    purities: list[Purity] = field(default_factory=list)
    sheets: list[Sheet] = field(default_factory=list)

    def take(self, table: Table) -> bool:
        """Keep the table if it is a supplement, and say whether it is."""
        if found := segments.read(table):
            self.copies += found
        elif summary := purity.read(table):
            self.purities.append(summary)
        elif sample_sheet.is_one(table):
            self.sheets.append(sample_sheet.read(table))
        else:
            return False
        return True

    def applied_to_files(self, parts: list[Records]) -> list[Records]:
        """Use up the sheets that name these files. They come before the join, since they name the samples."""
        sources = [*(part.sources[0] for part in parts), *(each.source for each in self.copies)]
        by_name = []
        for sheet in self.sheets:
            if all(sheet.lines_naming("reads", part.sources[0]).empty for part in parts):
                by_name.append(sheet)
                continue
            notes = sample_sheet.files_not_given(sheet, sources)
            parts = [sample_sheet.applied_to_file(part, sheet).noting(*notes) for part in parts]
            self.copies = [named for each in self.copies for named in _as_named(each, sheet)]
        self.sheets = by_name
        return parts

    def applied(self, records: Records) -> Records:
        for sheet in self.sheets:
            records = sample_sheet.applied(records, sheet)
        if self.purities:
            records = _with_purities(records, self.purities)
        records = records.noting(*dict.fromkeys(note for each in self.copies for note in each.notes))
        return replace(records, segments=naming.matched(self.copies, records.samples))


def _as_named(copies: Segments, sheet: Sheet) -> list[Segments]:
    samples = sheet.rows["sample"][sheet.lines_naming("segments", copies.source)]
    return [copies] if copies.sample or samples.empty else [copies._replace(sample=name) for name in samples]


def _with_purities(records: Records, given: list[Purity]) -> Records:
    if not records.are_counts:
        raise InputError(f"{records.source} holds measurements: leave out {given[0].source}.")
    found: dict[str, Purity] = {}
    for each in naming.matched(given, [s for s in records.samples if s not in records.matched_normals]):
        first = found.setdefault(each.sample, each)
        if abs(first.value - each.value) > 0:
            raise InputError(
                f"{first.source} and {each.source} give sample {each.sample!r} different purities. "
                "Leave out one of them."
            )
    values = records.of_samples({sample: each.value for sample, each in found.items()})
    frame = records.frame.assign(
        purity=np.where(np.isnan(values), records.frame.get("purity", np.nan), values)
    )
    sources = [f"{each.source} for {sample} ({each.value:g})" for sample, each in found.items()]
    return replace(records, frame=frame).noting(f"Purity comes from {listed(sources, 4)}.")
