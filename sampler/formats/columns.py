"""Columns known by their names, and the choice of those that identify an item."""

import re
from collections.abc import Iterable, Sequence

import pandas as pd

from sampler.errors import InputError
from sampler.formats import cells
from sampler.formats.table import ROW_NAMES, Table

# Spellings in order of preference, in lower case and without punctuation.
ID = ("mutationid", "mutid", "variantid", "id", "mutation", "variant", "item", "trait", "name")
CHROMOSOME = ("chromosome", "chrom", "chr", "contig", "seqnames")
POSITION = ("position", "pos", "start", "startposition")
REF = ("ref", "refallele", "referenceallele")
ALT = ("alt", "altallele", "mut", "change")
OTHER = ("end", "endposition", "stop", "gene", "strand")
ANNOTATIONS = frozenset((*ID, *CHROMOSOME, *POSITION, *REF, *ALT, *OTHER))


def is_annotation(column: str) -> bool:
    return column == ROW_NAMES or _bare(column) in ANNOTATIONS


def find(columns: Iterable[str], spellings: Sequence[str]) -> list[str]:
    """The columns with one of these names, best first."""
    return [column for spelling in spellings for column in columns if _bare(column) == spelling]


def key_columns(table: Table, among: Sequence[str]) -> list[str]:
    """The columns that name a row best, or none.

    Names that repeat are a last resort, so that `ids` can report the repeat.
    """
    text = [column for column in among if table.is_text(column)]
    named = [[column] for column in find(among, ID) if not _mostly_missing(table.frame[column])]
    if named and _bare(named[0][0]).endswith("id"):
        return named[0]
    locus = [found[0] for part in (CHROMOSOME, POSITION, REF, ALT) if (found := find(among, part))]
    candidates = [
        *named,
        *([[ROW_NAMES]] if ROW_NAMES in text else []),
        *([locus] if find(among, CHROMOSOME) and find(among, POSITION) else []),
        *([column] for column in text),
        *([text] if len(text) > 1 else []),
        *([[ROW_NAMES]] if ROW_NAMES in among else []),
    ]
    unique = (key for key in candidates if not table.frame.duplicated(key).any())
    return next(unique, candidates[0] if candidates else [])


def ids(table: Table, key: Sequence[str]) -> pd.Index:
    """Each row's name: its key cells joined by underscores, or its number where there is no key."""
    if not key:
        return pd.RangeIndex(1, len(table.frame) + 1).astype(str)
    parts = [labels(table.frame[column]) for column in key]
    names = pd.Index(parts[0] if len(key) == 1 else list(map("_".join, zip(*parts, strict=True))), dtype=str)
    lines, where = table.frame.index, " and ".join(f"column {column or 1!r}" for column in key)
    if (blank := "_" * (len(key) - 1)) in names:
        raise InputError(
            f"{table.name}, line {lines[names == blank][0]}, {where}: it is empty. Name the row."
        )
    if names.has_duplicates:
        repeat = names[names.duplicated()][0]
        first, second = lines[names == repeat][:2]
        raise InputError(
            f"{table.name}, lines {first} and {second}, {where}: both rows are named {repeat!r}. "
            "Remove or rename the repeat."
        )
    return names


def labels(values: pd.Series) -> list[str]:
    if pd.api.types.is_numeric_dtype(values):
        return [f"{value:.15g}" for value in values.tolist()]
    return values.tolist()


def _mostly_missing(values: pd.Series) -> bool:
    """As in a VCF's ID column."""
    return bool(values.iloc[:1000].map(cells.is_missing).mean() > 0.5)


def _bare(column: str) -> str:
    return re.sub(r"[\W_]", "", column.lower())
