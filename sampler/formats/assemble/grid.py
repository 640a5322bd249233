"""One person's records as matrices, with a row an item and a column a sample."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from sampler.errors import InputError
from sampler.formats.assemble import cohort, size
from sampler.formats.layouts.records import NUMBERS, Records
from sampler.formats.text.choices import Choices, counted


@dataclass(frozen=True)
class Matrices:
    records: Records
    items: pd.DataFrame
    """Indexed by id: the chromosome and position, where given, and the verdict if all are against it."""
    samples: pd.Index
    available: list[str]
    """The samples that could have been chosen."""
    fields: dict[str, np.ndarray]
    """N x M, NaN where there is no record."""


def arrange(records: Records, choices: Choices) -> Matrices:
    available = records.samples
    records = cohort.of_patient(records, choices.patient)
    everything = records.frame
    rows, ids = records.codes("item")
    first = np.flatnonzero(~pd.Series(rows).duplicated())
    items = everything.filter(["chromosome", "position", "filter"]).iloc[first].set_axis(ids)
    if "filter" in items:
        passed = np.bincount(rows, everything["filter"].fillna("") == "") > 0
        items["filter"] = items["filter"].mask(passed, "")

    records, chosen = cohort.of_samples(records, choices)
    samples = pd.Index(chosen, dtype=str)
    size.check(records, len(ids), len(samples))
    index = records.frame.index
    rows, columns = (
        names.get_indexer(level)[codes]
        for names, level, codes in zip((ids, samples), index.levels, index.codes, strict=True)
    )
    places = rows * len(samples) + columns
    if repeats := _repeats(records, places):
        records = records.noting(
            f"Given twice with the same numbers, and counted once: {counted(repeats, 'entry', 'entries')}."
        )
    fields = {}
    for name in records.frame.columns.intersection(NUMBERS):
        fields[name] = np.full((len(ids), len(samples)), np.nan)
        fields[name].ravel()[places] = records.frame[name].to_numpy(float)
    return Matrices(records, items, samples, available, fields)


def _repeats(records: Records, places: np.ndarray) -> int:
    """The number of records that repeat another. They must agree with it."""
    repeated = np.bincount(places)[places] > 1
    if not repeated.any():
        return 0
    repeats = records.frame[repeated].assign(place=places[repeated])
    distinct = repeats.drop_duplicates(["place", *repeats.columns.intersection(NUMBERS)])
    conflicts = distinct["place"][distinct["place"].duplicated()]
    if len(conflicts):
        (item, sample), both = conflicts.index[0], distinct[distinct["place"] == conflicts.iloc[0]]
        one_file = "line" in both and len(records.sources) == 1
        lines = ", lines {} and {}".format(*both["line"]) if one_file else ""
        raise InputError(
            f"{records.source}{lines}: {item!r} is given twice for {sample!r}, with different numbers. "
            "Remove or rename the repeat (--id-column says which columns name a row)."
        )
    return len(repeats) - len(distinct)
