"""Files to validated data, and an account of what was read."""

from typing import Any

import numpy as np
import pandas as pd

from sampler.data import CopyNumber, Counts, Data, Measurements
from sampler.errors import InputError
from sampler.formats.assemble import annotations, copy_number, drivers
from sampler.formats.assemble.files import gather
from sampler.formats.assemble.grid import Matrices, arrange
from sampler.formats.layouts.records import Records
from sampler.formats.text.choices import Choices, counted, listed
from sampler.formats.text.source import File

NO_READS = "no reads in any sample"
NO_VALUES = "no value in any dimension"
REASONS_SHOWN = 5


def read(*files: File, **choices: Any) -> Counts | Measurements:
    """Read counts or measurements from files in any known layout. Each file is a path or an Upload.

    The keywords are the fields of `Choices`, such as `depth`, `samples`, `patient`, `sex` and `purity`.
    Raises InputError, whose message names the file, the place and the fix; or its subclass Ambiguous,
    which has the keyword to give and the candidates.
    """
    chosen = Choices(**choices)
    return assemble(gather(files, chosen), chosen)


def patients(*files: File, **choices: Any) -> list[str]:
    """The patients that the files name, each of which `read` takes as `patient`."""
    return gather(files, Choices(**choices)).patients


def assemble(records: Records, choices: Choices) -> Counts | Measurements:
    """The second half of `read`, which is all that a change of patient, samples, sex or purity needs."""
    matrices = arrange(records, choices)
    return _counts(matrices, choices) if records.are_counts else _measurements(matrices, choices)


def sizes(data: Data) -> str:
    item, sample = _nouns(data)
    return f"{counted(len(data.ids), item)} in {counted(len(data.samples), sample)}"


def describe(data: Data) -> list[str]:
    """The layout, the sizes, what is missing, what was left out and why, and what was assumed."""
    (items, samples), (item, _) = data.shape, _nouns(data)
    lines = [*data.notes[:1], f"{sizes(data)}: {listed(data.samples)}."]
    if missing := int(np.sum(data.depth == 0 if isinstance(data, Counts) else np.isnan(data.values))):
        lines.append(f"Missing: {missing:,} of {items * samples:,} entries.")
    reasons = data.roster[data.roster != ""].value_counts()
    lines += [f"Left out {counted(n, item)}: {reason}." for reason, n in reasons.iloc[:REASONS_SHOWN].items()]
    if rest := reasons.iloc[REASONS_SHOWN:].sum():
        lines.append(f"Left out {rest:,} more for other reasons, which the results give.")
    return [*lines, *data.notes[1:]]


def _nouns(data: Data) -> tuple[str, str]:
    return ("mutation", "sample") if isinstance(data, Counts) else ("item", "dimension")


def _counts(matrices: Matrices, choices: Choices) -> Counts:
    alt, depth = matrices.fields["alt"], matrices.fields["depth"]
    # Impossible counts stay in, for Counts to refuse.
    measured = ~(np.isnan(alt) | np.isnan(depth)) & ((alt != 0) | (depth != 0))
    resolved = copy_number.resolve(matrices, measured, choices)
    if resolved.unusable is not None:
        depth = np.where(resolved.unusable, np.nan, depth)
    failed = matrices.items["filter"] if "filter" in matrices.items and not choices.keep_filtered else None
    roster = _roster(matrices, {NO_READS: ~measured.any(axis=1)} | resolved.reasons, failed)
    kept = (roster == "").to_numpy()
    copies = resolved.copy_number and CopyNumber(*(field[kept] for field in resolved.copy_number))
    return Counts(
        *_tables(matrices, kept, alt, depth),
        copies,
        haploid=resolved.haploid[kept],
        chromosomes=resolved.chromosomes[kept],
        timepoints=_timepoints(matrices),
        **_provenance(matrices, roster, resolved.notes, choices),
    )


def _timepoints(matrices: Matrices) -> np.ndarray | None:
    if "timepoint" not in (frame := matrices.records.frame):
        return None
    return frame["timepoint"].groupby(level=1).first().reindex(matrices.samples).to_numpy(float)


def _measurements(matrices: Matrices, choices: Choices) -> Measurements:
    if matrices.records.segments or choices.sex is not None or choices.purity is not None:
        raise InputError(f"{matrices.records.source} holds measurements: leave out sex, purity and segments.")
    values, variances = matrices.fields["value"], matrices.fields["variance"]
    roster = _roster(matrices, {NO_VALUES: (np.isnan(values) | np.isposinf(variances)).all(axis=1)})
    return Measurements(
        *_tables(matrices, (roster == "").to_numpy(), values, variances),
        **_provenance(matrices, roster, [], choices),
    )


def _roster(matrices: Matrices, reasons: dict[str, np.ndarray], failed: pd.Series | None = None) -> pd.Series:
    """For each item, the first reason to leave it out, or "" if it is kept."""
    roster = pd.Series("", matrices.items.index)
    if failed is not None:
        roster = roster.mask(failed != "", failed.astype(str))
    for reason, applies in reasons.items():
        roster = roster.mask(applies & (roster == ""), reason)
    if (roster != "").all():
        why = listed((f"{reason} ({n:,})" for reason, n in roster.value_counts().items()), REASONS_SHOWN)
        raise InputError(
            f"Every row of {matrices.records.source} is left out: {why}. Check the file and the options."
        )
    return roster


def _tables(matrices: Matrices, kept: np.ndarray, first: np.ndarray, second: np.ndarray) -> tuple[Any, Any]:
    names = matrices.items.index[kept], matrices.samples
    return pd.DataFrame(first[kept], *names, copy=False), pd.DataFrame(second[kept], *names, copy=False)


def _provenance(matrices: Matrices, roster: pd.Series, notes: list[str], choices: Choices) -> dict[str, Any]:
    records = matrices.records
    first = f"{records.layout[0].upper()}{records.layout[1:]}: {listed(records.sources, 6)}."
    numbered = ["No column names the rows, so they are numbered."] if records.numbered else []
    sources = records.sources if records.paired else (records.source,) * 2
    described = annotations.of_items(records, roster.index)
    labels, about_drivers = drivers.find(described, roster, choices)
    notes = [first, *numbered, *records.notes, *notes, *about_drivers]
    return {"sources": sources, "roster": roster, "notes": notes, "annotations": described, "drivers": labels}
