"""Tables of read counts: long, wide, a file a sample, and MAF. They differ in what names the sample."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from sampler.errors import InputError
from sampler.formats.layouts import annotations, columns, conventions
from sampler.formats.layouts.records import NORMAL, UNNAMED, Records, from_matrices, from_rows
from sampler.formats.text.choices import Ambiguous, Choices, picked
from sampler.formats.text.delimited import UNHEADED
from sampler.formats.text.table import Table


def _spellings(*words: str) -> tuple[str, ...]:
    endings = ("counts", "count", "reads", "readcount", "alleledepth", "depth", "")
    return tuple(word + ending for ending in endings for word in words)


READS = {
    "alt": (*_spellings("alt", "var", "variant", "mut", "mutant"), "mtr", "nv"),
    "ref": (*_spellings("ref", "reference", "wt"), "wtr"),
    "depth": ("depth", "readdepth", "coverage", "cov", "dep", "dp", "nr", *_spellings("total")),
}
FIELDS = READS | conventions.COPY_NUMBER
TUMOUR = ("t", "tumor", "tumour", "dna_tumor")
"""What a caller names a sample when it does not know the name."""
PLACE = {"start": columns.START, "end": columns.END}
MAF = ("tumorsamplebarcode",)
SCICLONE = dict(zip(UNHEADED, ("chromosome", "position", "ref", "var", "vaf"), strict=True))


def read(table: Table, choices: Choices) -> Records | None:
    numbers = [column for column in table.columns if not table.is_text(column)]
    stems = columns.by_stem(numbers, FIELDS)
    complete = {stem: found for stem, found in stems.items() if _has_reads(found)}
    free = set(numbers).difference(*(found.values() for found in complete.values()))
    plain = conventions.found_together(free) | columns.roles(numbers, FIELDS)
    if complete or _has_reads(plain):
        table = conventions.counted_from_one(table, columns.roles(table.columns, PLACE))
    sample = picked(choices.sample_column, table.columns, "sample_column", table.name)
    sample = sample or columns.find(table.columns, columns.SAMPLE)
    tumour = next((found for stem, found in complete.items() if stem.lower() in TUMOUR), {})
    if sum(stem.lower() not in ("n", *NORMAL) for stem in complete) > 1 and not columns.find(sample, MAF):
        tumour = {}  # It is one sample of a wide table.
    shared = {role: column for role, column in plain.items() if role not in READS}
    if sample and (_has_reads(plain) or tumour):
        return _long(table, plain if _has_reads(plain) else shared | tumour, sample[0], choices)
    if len(complete) > _has_reads(plain):
        for stem, found in stems.items():
            if stem not in complete and (unpaired := found.get("alt") or found.get("ref")):
                raise InputError(
                    f"{table.name}, column {unpaired!r}: sample {stem!r} needs variant reads, and reference "
                    "reads or depth. Add the other column, or remove this one."
                )
        return _wide("wide table", table, {stem: shared | found for stem, found in complete.items()}, choices)
    return _wide("a file a sample", table, {UNNAMED: plain}, choices) if _has_reads(plain) else None


def read_unheaded(table: Table, choices: Choices) -> Records | None:
    """sciClone's five columns. The last, a VAF, shows that the two before it are what they seem."""
    if table.columns != list(SCICLONE):
        return None
    ref, var, vaf = table.numbers(UNHEADED[2:], columns.ids(table, []), whole=False).to_numpy().T
    with np.errstate(all="ignore"):
        if all(np.mean(abs(var / (ref + var) - vaf / unit) > 0.02) > 0.1 for unit in (1, 100)):
            return None
    return read(Table(table.name, table.frame.rename(columns=SCICLONE), table.decimal), choices)


def _has_reads(found: Mapping[str, str]) -> bool:
    return "alt" in found and ("ref" in found or "depth" in found)


def _long(table: Table, found: dict[str, str], sample: str, choices: Choices) -> Records:
    rest = columns.others(table, [sample, *found.values()])
    key = columns.item_key(table, columns.others(table, [*found.values(), *_patient(table)]), choices, sample)
    ids = columns.ids(table, key)
    fields = _fields(table, found, ids) | columns.annotations(table, rest)
    layout = "MAF" if columns.bare(sample) in MAF else "long table"
    samples = columns.ids(table, [sample])
    notes = conventions.unused(table, [found])
    records = Records(layout, (table.name,), from_rows(ids, samples, fields), notes, _normals(table, samples))
    return annotations.attached(records, table, rest, key)


def _wide(layout: str, table: Table, samples: dict[str, dict[str, str]], choices: Choices) -> Records:
    rest = columns.others(table, (column for found in samples.values() for column in found.values()))
    key = columns.item_key(table, [column for column in rest if column not in _patient(table)], choices)
    ids = columns.ids(table, key)
    if UNNAMED in samples and ids.duplicated().mean() > 0.3 and (labels := [c for c in rest if c not in key]):
        problem = f"The mutations of {table.name} repeat, and it is not clear which column names the sample."
        raise Ambiguous(problem, "sample_column", labels)
    each = [_fields(table, found, ids) for found in samples.values()]
    absent = np.full(len(ids), np.nan)
    fields = {role: np.column_stack([one.get(role, absent) for one in each]) for role in set().union(*each)}
    columns.refuse_totals(table, ids, fields["alt"])
    entries = from_matrices(ids, list(samples), fields | columns.annotations(table, rest))
    declared = {name.lower() for name in _normals(table)}
    if {name.lower() for name in samples} == {"t", "n"}:  # as in t_alt_count and n_alt_count
        declared.add("n")
    normals = tuple(name for name in samples if name.lower() in declared)
    notes = conventions.unused(table, samples.values())
    records = Records(layout, (table.name,), entries, notes, normals, numbered=not key)
    return annotations.attached(records, table, rest, key)


def _normals(table: Table, samples: pd.Index | None = None) -> tuple[str, ...]:
    """The matched normals that a column names. A tumour without one may be given as its own."""
    named = [
        column for column in columns.find(table.columns, columns.MATCHED_NORMAL) if table.is_text(column)
    ]
    return tuple(
        name for column in named for name in table.frame[column][table.frame[column] != samples].unique()
    )


def _patient(table: Table) -> list[str]:
    return columns.find(table.columns, columns.PATIENT)


def _fields(table: Table, found: dict[str, str], ids: pd.Index) -> dict[str, np.ndarray]:
    """Depth is reference plus variant reads where both are given, so reads of other alleles do not count."""
    fields = {role: table.floats(column, ids, whole=role in READS) for role, column in found.items()}
    if "ref" in fields:
        ref = fields.pop("ref")
        with np.errstate(invalid="ignore"):
            if (bad := np.flatnonzero((ref < 0) | (ref % 1 > 0))).size:
                raise InputError(
                    f"{table.name}, row {ids[bad[0]]!r}, column {found['ref']!r}: {ref[bad[0]]:g} is not a "
                    "number of reads. Correct it or leave it empty."
                )
            fields["depth"] = np.where(np.isnan(ref), fields.get("depth", np.nan), ref + fields["alt"])
    return conventions.as_meant(table, found, ids, fields)
