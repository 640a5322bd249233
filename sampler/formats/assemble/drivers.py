"""Which items are drivers, from the user's list or from a column, and the label that each gets."""

import os
import re
from collections.abc import Sequence

import pandas as pd

from sampler.errors import InputError
from sampler.formats.layouts import columns
from sampler.formats.layouts.annotations import DRIVER, GENE, PROTEIN_CHANGE
from sampler.formats.text import entries
from sampler.formats.text.choices import Choices, listed
from sampler.formats.text.decoding import text_of
from sampler.formats.text.delimited import parse_table
from sampler.formats.text.source import File, Upload, name_of

YES = ("true", "t", "yes", "y", "1", "x", "driver", "oncogenic", "likely oncogenic")
NO = ("false", "f", "no", "n", "passenger", "non-driver", "nondriver", "not driver", "neutral", "unknown")
AMINO_ACIDS = {
    **{"Ala": "A", "Arg": "R", "Asn": "N", "Asp": "D", "Cys": "C", "Gln": "Q", "Glu": "E"},
    **{"Gly": "G", "His": "H", "Ile": "I", "Leu": "L", "Lys": "K", "Met": "M", "Phe": "F"},
    **{"Pro": "P", "Ser": "S", "Thr": "T", "Trp": "W", "Tyr": "Y", "Val": "V", "Ter": "*"},
}
_THREE_LETTERS = re.compile("(?:{0})(?=\\d)|(?<=\\d)(?:{0})".format("|".join(AMINO_ACIDS)))


def find(annotations: pd.DataFrame, roster: pd.Series, choices: Choices) -> tuple[pd.Series, list[str]]:
    """The labels of the drivers that are clustered, and notes on them. A list overrides a column."""
    marks = columns.find(annotations.columns, DRIVER)
    if choices.drivers is None and not marks:
        return pd.Series(dtype=object), []
    genes, changes = (_column(annotations, names) for names in (GENE, PROTEIN_CHANGE))
    if choices.drivers is None:
        source, own = f"column {marks[0]!r}", _column(annotations, DRIVER)
        chosen = own.map({entry: _marks_a_driver(entry) for entry in own.unique()})
        own = _column(annotations, ("driverlabel",)) if len(marks) > 1 else own
    else:
        source, names = _listed(choices.drivers)
        chosen, own = _on_list(names, genes, changes), pd.Series("", annotations.index)
    labels = pd.Series(
        {item: _label(item, genes[item], changes[item], own[item]) for item in annotations.index[chosen]},
        dtype=object,
    )
    clustered = roster[labels.index].to_numpy() == ""
    notes = [f"Drivers, from {source}: {listed(labels) or 'none'}."]
    if not clustered.all():
        notes.append(f"Drivers that are left out, and so not labelled: {listed(labels[~clustered])}.")
    if labels.empty and (genes == "").all():
        notes.append("No column names the genes, so a list of drivers has to give the items' ids.")
    return labels[clustered], notes


def _column(table: pd.DataFrame, spellings: tuple[str, ...]) -> pd.Series:
    found = columns.find(table.columns, spellings)
    return table[found[0]] if found else pd.Series("", table.index, dtype=object)


def _marks_a_driver(entry: str) -> bool:
    """A word for yes, or text that is neither a word for no nor a score. Any of an item's entries will do."""
    return any(
        word in YES or not (word in NO or entries.is_missing(word) or entries.is_number_like(word))
        for word in entry.lower().split("; ")
    )


def _label(item: str, gene: str, change: str, own: str) -> str:
    if own and not {*own.lower().split("; ")} & {*YES}:
        return own
    gene, change = ("" if entries.is_missing(text) else text for text in (gene, change))
    return f"{gene or item} {_short(change)}".strip()


def _short(change: str) -> str:
    """R175H, from p.Arg175His or from ANNOVAR's TP53:NM_000546:exon5:c.G524A:p.R175H."""
    protein = re.search(r"(?<![A-Za-z])p\.\(?([^,:;)]+)", change)
    return _one_letter(protein[1] if protein else change)


def _one_letter(text: str) -> str:
    return _THREE_LETTERS.sub(lambda found: AMINO_ACIDS[found[0]], text)


def _comparable(name: str) -> str:
    """The same for chr17:100:C>T and 17_100_C_T, and for TP53 p.Arg175His and tp53:R175H."""
    name = _one_letter(re.sub(r"(?<![A-Za-z])p\.", "", name))
    return " ".join(re.findall(r"[^\W_]+|\*", re.sub(r"^chr(?=[\dxym])", "", name.casefold())))


def _on_list(names: list[str], genes: pd.Series, changes: pd.Series) -> pd.Series:
    wanted = set(map(_comparable, names)) - {""}

    def is_wanted(item: str, gene: str, change: str) -> bool:
        each = re.split("[;,&]", gene) if gene else []
        spellings = [item, *each, *(f"{one} {_short(change)}" for one in each if change)]
        return not wanted.isdisjoint(map(_comparable, spellings))

    return pd.Series(list(map(is_wanted, genes.index, genes, changes, strict=True)), genes.index)


def _listed(given: File | Sequence[str]) -> tuple[str, list[str]]:
    """Where the names come from, and the names: a file's lines, or the rows of a table with a header."""
    if not isinstance(given, str | os.PathLike | Upload):
        return "the list given", list(map(str, given))
    name, text = name_of(given), text_of(given)
    lines = [line for line in map(str.strip, text.split("\n")) if line and not line.startswith("#")]
    if not lines:
        raise InputError(f"{name} lists no drivers. Give one gene or mutation a line.")
    header = re.split("[\t,;]", lines[0])
    if len(header) == 1 or not columns.find(header, (*GENE, *columns.ID, *columns.CHROMOSOME)):
        return name, lines
    table = parse_table(name, text, lambda _: True)
    locus = {"chromosome": columns.CHROMOSOME, "at": columns.POSITION, "ref": columns.REF, "alt": columns.ALT}
    found = columns.roles(table.columns, locus | {"gene": GENE, "change": PROTEIN_CHANGE, "id": columns.ID})
    # A row that names a mutation does not stand for the whole of its gene.
    exact = [key for key in (list(locus), ["gene", "change"]) if found.keys() >= set(key)]
    exact += (
        [["id"]] if "id" in found and (columns.bare(found["id"]) != "name" or "gene" not in found) else []
    )
    keys = exact or ([["gene"]] if "gene" in found else [])
    if not keys:
        raise InputError(f"{name} does not name its drivers. Give it a column named gene or mutation_id.")
    return name, [entry for key in keys for entry in columns.joined(table, [found[role] for role in key])]
