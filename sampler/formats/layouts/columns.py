"""Columns known by their names, and the choice of those that identify an item."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache, reduce

import numpy as np
import pandas as pd

from sampler.errors import InputError
from sampler.formats.layouts import verdicts
from sampler.formats.text import entries
from sampler.formats.text.choices import Ambiguous, Choices, picked
from sampler.formats.text.table import ROW_NAMES, Table

# Spellings in order of preference, in lower case and without punctuation.
ID = ("mutationid", "mutid", "variantid", "id", "mutation", "variant", "item", "trait", "name")
CHROMOSOME = ("chromosome", "chrom", "chr", "contig", "seqnames", "chromosomename")
START = ("start", "startposition", "startpos", "chromstart", "locstart", "startbp", "st", "from")
END = ("end", "endposition", "endpos", "chromend", "locend", "endbp", "stop", "to")
POSITION = ("position", "pos", *START, *END)
REF = ("ref", "refallele", "referenceallele", "reference")
ALT = ("alt", "altallele", "tumorseqallele2", "variantallele", "mut", "change", "variant", "var")
GENE = ("gene", "genename", "genesymbol", "hugosymbol", "symbol")
SAMPLE = ("sampleid", "sample", "samplename", "tumorsamplebarcode", "regionid", "biopsy")
PATIENT = ("patientid", "patient", "caseid", "donorid", "donor", "individual", "subjectid", "subject")
MATCHED_NORMAL = ("normal", "matchednormsamplebarcode")
ANNOTATIONS = frozenset((*ID, *CHROMOSOME, *POSITION, *REF, *ALT, "gene", "strand")) - {
    "reference",
    "var",
    "st",
}
_AS_FLOAT = re.compile(r"\d+(\.0|(\.\d+)?[eE]\+\d+)")


@lru_cache(maxsize=2**16)
def bare(column: str) -> str:
    return re.sub(r"[\W_]", "", column.lower())


def is_annotation(column: str) -> bool:
    return column == ROW_NAMES or bare(column) in ANNOTATIONS


def find(columns: Iterable[str], spellings: Sequence[str]) -> list[str]:
    """The columns with one of these names, best first."""
    return sorted((c for c in columns if bare(c) in spellings), key=lambda c: spellings.index(bare(c)))


def roles(columns: Collection[str], spellings: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """The best column for each role that has one."""
    return {role: found[0] for role, names in spellings.items() if (found := find(columns, names))}


def by_stem(columns: Iterable[str], spellings: Mapping[str, Sequence[str]]) -> dict[str, dict[str, str]]:
    """Columns such as S1_ref and ref.S2, by their stems (S1, S2) and then their roles."""
    role_of = {name: role for role, names in spellings.items() for name in names}
    stems: dict[str, dict[str, str]] = {}
    for column in columns:
        cuts = [(column[: gap.start()], column[gap.end() :]) for gap in re.finditer(r"[\W_]+", column)]
        for stem, word in [*cuts, *(cut[::-1] for cut in reversed(cuts))]:
            if stem and bare(word) in role_of and bare(column) not in role_of:
                stems.setdefault(_with_paired_brackets(stem), {}).setdefault(role_of[bare(word)], column)
                break
    return stems


def _with_paired_brackets(stem: str) -> str:
    """A cut leaves "mmHg)" of "beta (mmHg)", and "x (mmHg" of "x (mmHg) se"."""
    for opening, closing in ("()", "[]"):
        if stem.count(opening) > stem.count(closing):
            stem += closing
        elif stem.count(opening) < stem.count(closing):
            stem = stem.removesuffix(closing)
    return stem


def others(table: Table, used: Iterable[str]) -> list[str]:
    used = set(used)
    return [column for column in table.columns if column not in used]


def annotations(table: Table, among: Sequence[str]) -> dict[str, np.ndarray]:
    """Each mutation's line, and where the table has them its locus, its patient and the caller's verdict."""
    found = roles(among, {"chromosome": CHROMOSOME, "position": POSITION})
    fields = {role: table.frame[column].to_numpy() for role, column in found.items()}
    for column in find(among, PATIENT)[:1]:
        fields["patient"] = ids(table, [column]).to_numpy(object)
    if reasons := _verdicts(table, among):
        fields["filter"] = reduce(lambda first, second: np.where(first != "", first, second), reasons)
    return fields | {"line": table.frame.index.to_numpy()}


def _verdicts(table: Table, among: Sequence[str]) -> list[np.ndarray]:
    """For each column of filters or of somatic status, each row's reason to be left out."""
    reasons = []
    for column in find(among, ("filter", *verdicts.NOT_SOMATIC)):
        codes, values = pd.factorize(np.array(labels(table.frame[column]), object))
        if bare(column) == "status" and not any("somatic" in value.lower() for value in values):
            continue  # The name is too common to be VarDict's for certain.
        if bare(column) != "filter":
            reasons.append(np.array([verdicts.of_status(bare(column), v) for v in values], object)[codes])
        elif any(value.lower() in verdicts.PASSES for value in values):
            reasons.append(np.array([verdicts.of_filters(v.split(";")) for v in values], object)[codes])
    return reasons


def key_columns(
    table: Table, among: Sequence[str], within: Sequence[str] = (), paired: bool = True
) -> list[str]:
    """The columns that best tell apart the rows that agree `within` others, or none.

    If every candidate has repeats, the one with fewest is returned, so that the caller can report them. Where
    a locus repeats, other text is tried only for `paired` matrices, since the second file checks that choice.
    """
    text = [column for column in among if table.is_text(column)]
    named = [[column] for column in find(among, ID) if not _mostly_missing(table.frame[column])]
    if named and bare(named[0][0]).endswith("id"):
        return named[0]
    place = list(roles(among, {"chromosome": CHROMOSOME, "position": POSITION}).values())
    locus = [*place, *roles(text, {"ref": REF, "alt": ALT}).values()] if len(place) == 2 else []
    candidates = [
        *(key for key in named if key[0] not in locus),
        *([[ROW_NAMES]] if ROW_NAMES in text else []),
        *([locus] if locus else []),
    ]
    if paired or not locus:
        candidates += [[column] for column in text] + ([text] if len(text) > 1 else [])
        candidates += [[ROW_NAMES]] if ROW_NAMES in among else []
    repeats = []
    for key in candidates:
        repeats.append(table.frame.duplicated([*key, *within]).sum())
        if not repeats[-1]:
            return key
    return candidates[np.argmin(repeats)] if candidates else []


def item_key(table: Table, among: Sequence[str], choices: Choices, sample: str | None = None) -> list[str]:
    """The columns that name the items of a table that stands alone. None, if they are to be numbered."""
    if choices.id_column:
        return picked(choices.id_column, table.columns, "id_column", table.name)
    within = [sample] if sample else []
    if sample:
        among = [column for column in among if column not in (sample, ROW_NAMES)]
    key = key_columns(table, among, within, paired=False)
    # A few repeats in a column of names are a mistake to report. In a column of genes they are expected.
    allowed_repeats = 0 if find(key, GENE) else 0.1
    if find(key, (*ID, *CHROMOSOME)) or (
        key and table.frame.duplicated([*key, *within]).mean() <= allowed_repeats
    ):
        return key
    if sample and among:
        raise Ambiguous(f"It is not clear which column of {table.name} names the items.", "id_column", among)
    if sample:
        raise InputError(f"{table.name} has no column that names the items. Add one named id.")
    return []


def ids(table: Table, key: Sequence[str]) -> pd.Index:
    """Each row's name: its key entries joined by underscores, or its number where there is no key."""
    if not key:
        return pd.RangeIndex(1, len(table.frame) + 1).astype(str)
    names = joined(table, key)
    if (blank := "_" * (len(key) - 1)) in names:
        line = table.frame.index[names.index(blank)]
        raise InputError(
            f"{table.name}, line {line}, {_where(key)}: it is empty. Fill it, or remove the row."
        )
    return pd.Index(names, dtype=str)


def joined(table: Table, key: Sequence[str]) -> list[str]:
    """Each row's key entries. Position 100000 has one name, though R writes 1e+05 and pandas 100000.0."""
    parts = [labels(table.frame[column]) for column in key]
    if len(key) == 1:
        return parts[0]
    for column in find(key, POSITION):
        part = parts[key.index(column)]
        part[:] = [f"{float(c):.15g}" if not c.isdigit() and _AS_FLOAT.fullmatch(c) else c for c in part]
    return list(map("_".join, zip(*parts, strict=True)))


def unique_ids(table: Table, key: Sequence[str]) -> pd.Index:
    names = ids(table, key)
    if names.has_duplicates:
        repeat = names[names.duplicated()][0]
        first, second = table.frame.index[names == repeat][:2]
        raise InputError(
            f"{table.name}, lines {first} and {second}, {_where(key)}: both rows are named {repeat!r}. "
            "Remove or rename the repeat."
        )
    return names


def labels(values: pd.Series) -> list[str]:
    if pd.api.types.is_numeric_dtype(values):
        return ["" if value != value else f"{value:.15g}" for value in values.tolist()]
    return values.tolist()


def refuse_totals(table: Table, names: pd.Index, numbers: np.ndarray) -> None:
    last = names[-1], str(table.frame.iloc[-1, 0])
    if any(re.fullmatch(r"(grand )?(total|sum)s?:?_*", name.lower()) for name in last) and len(names) > 2:
        with np.errstate(all="ignore"):
            if np.allclose(np.nansum(numbers[:-1], axis=0), numbers[-1], rtol=1e-3, atol=0):
                raise InputError(
                    f"{table.name}, row {names[-1]!r}: it is the sum of the rows above. Remove it."
                )


def _where(key: Sequence[str]) -> str:
    return " and ".join(f"column {column or 1!r}" for column in key)


def _mostly_missing(values: pd.Series) -> bool:
    """As in a VCF's ID column."""
    return bool(np.mean([entries.is_missing(entry) for entry in labels(values.iloc[:1000])]) > 0.5)
