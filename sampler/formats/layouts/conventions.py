"""How the tools that call copy number spell their columns, and what they mean by them."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from sampler.formats.layouts import columns
from sampler.formats.text.choices import listed
from sampler.formats.text.table import Table

ALLELES = (
    ("majorcn", "minorcn"),  # PyClone
    ("major", "minor"),
    ("nmajor", "nminor"),  # ASCAT
    ("cnmajor", "cnminor"),
    ("majorcopynumber", "minorcopynumber"),
    ("nmaj1a", "nmin1a"),  # Battenberg
    ("nmaj1", "nmin1"),  # DPClust
    ("majorallelecopynumber", "minorallelecopynumber"),  # PURPLE
    ("majoralleleploidy", "minoralleleploidy"),  # PURPLE's early releases
    ("localcna2", "localcna1"),  # PhylogicNDT's mutations
    ("a2segcn", "a1segcn"),  # PhylogicNDT's segments
)
"""The columns of the major and the minor allele, best first. The larger is taken for the major."""
COPY_NUMBER = {
    "major": tuple(major for major, _ in ALLELES),
    # FACETS gives a total and a lesser copy number. Those that end in .em are its final ones.
    "minor": (*(minor for _, minor in ALLELES), "lcnem", "lcn"),
    "total": ("totalcn", "totalcopynumber", "subclonalcn", "copynumber", "tcnem", "tcn", "cn"),
    "normal": ("normalcn",),
    "purity": (
        *("tumourcontent", "tumorcontent", "purity", "tumourpurity", "tumorpurity", "cellularity"),
        *("acf", "aberrantcellfraction"),
    ),
    "error_rate": ("errorrate",),
    "var_read_prob": ("varreadprob",),
}
ONLY_TOGETHER = (
    {"major": "copynumbera", "minor": "copynumberb"},  # CONIPHER
    {"major": "cn1", "minor": "cn2"},  # CNVkit
    {"major": "a", "minor": "b", "total": "cnt"},  # Sequenza
)
"""Names that could mean something else, unless a table has all of them."""
SECOND_STATES = {
    "nmaj1a": {"major": "nmaj2a", "minor": "nmin2a", "first": "frac1a", "second": "frac2a"},  # Battenberg
    "nmaj1": {"major": "nmaj2", "minor": "nmin2", "first": "frac1", "second": "frac2"},  # DPClust
}
"""By the first state's major column: the second state, and the fraction of tumour cells in each."""
MAY_BE_NEGATIVE = {"majorallelecopynumber", "majoralleleploidy"}
"""PURPLE's columns. It does not round its estimates, so those of a deletion scatter on both sides of 0."""
COLUMNS_FROM_ZERO = (
    {"chromstart"},  # BED
    {"gene", "log2"},  # CNVkit
    {"wtcount", "mutcount", "end"},  # DPClust
)
FILES_FROM_ZERO = re.compile(r"\.(bed|cns)(\.b?gz)?$", re.IGNORECASE)
"""A table with such columns, or such a name, counts its starts from 0."""
LOOKS_LIKE_COPY_NUMBER = re.compile(
    r"cop(y.?n|ies)|ploidy|purity|cellularity|tumou?r.?(content|frac)|n_?m(aj|in)(or|\d)"
    r"|(?<![a-z])([tlm]?cn[atv]?|major|minor|ntot|acf|rho)(?![a-z])",
    re.IGNORECASE,
)


def found_together(names: Collection[str]) -> dict[str, str]:
    """The columns of the first entry of ONLY_TOGETHER that is there in full, by their roles."""
    return next(filter(None, (_all_of(names, spellings) for spellings in ONLY_TOGETHER)), {})


def as_meant(
    table: Table, found: Mapping[str, str], ids: pd.Index, fields: dict[str, np.ndarray]
) -> dict[str, np.ndarray]:
    """The fields that were read from the `found` columns, with the state that most tumour cells have."""
    copies = {role: fields[role] for role in ("major", "minor", "total") if role in fields}
    if columns.bare(found.get("major", "")) in MAY_BE_NEGATIVE:
        copies = {role: np.maximum(field, 0) for role, field in copies.items()}
    if state := _second_state(table, found):
        other = {role: table.floats(column, ids, whole=False) for role, column in state.items()}
        dominant = other["second"] > other["first"]
        copies |= {role: np.where(dominant, other[role], copies[role]) for role in ("major", "minor")}
    return fields | copies


def counted_from_one(table: Table, place: Mapping[str, str]) -> Table:
    """The table, with the column of its starts counted from 1, as positions in a VCF are."""
    names = set(map(columns.bare, table.columns))
    from_zero = FILES_FROM_ZERO.search(table.name) or any(each <= names for each in COLUMNS_FROM_ZERO)
    if "start" not in place or not from_zero:
        return table
    lines = table.frame.index.astype(str)
    start = table.floats(place["start"], lines, whole=True) + 1
    if "end" in place:  # A row that starts where it ends, as an insertion does, stays there.
        start = np.where(start - 1 == table.floats(place["end"], lines, whole=True), start - 1, start)
    return replace(table, frame=table.frame.assign(**{place["start"]: start}))


def unused(table: Table, used: Iterable[Mapping[str, str]]) -> tuple[str, ...]:
    """A note that names the columns that look like copy number or purity, but have none of these roles."""
    taken = [column for found in used for column in (*found.values(), *_second_state(table, found).values())]
    if spare := [column for column in columns.others(table, taken) if LOOKS_LIKE_COPY_NUMBER.search(column)]:
        return (f"These columns look like copy number or purity, and are not used: {listed(spare, 30)}.",)
    return ()


def _second_state(table: Table, found: Mapping[str, str]) -> dict[str, str]:
    spellings = SECOND_STATES.get(columns.bare(found.get("major", "")))
    return _all_of(table.columns, spellings) if spellings and "minor" in found else {}


def _all_of(names: Collection[str], spellings: Mapping[str, str]) -> dict[str, str]:
    found = columns.roles(names, {role: (name,) for role, name in spellings.items()})
    return found if len(found) == len(spellings) else {}
