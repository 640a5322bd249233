"""An expression matrix, gene lists and a sample table in; signature summaries out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath

import pandas as pd

from sampler.errors import InputError
from sampler.formats.layouts import columns
from sampler.formats.layouts.labels import read_labels
from sampler.formats.text.choices import listed
from sampler.formats.text.decoding import text_of
from sampler.formats.text.delimited import read_table
from sampler.formats.text.source import File, name_of
from sampler.formats.write.tsv import to_tsv
from sampler.signatures.summary import Summary

FILE_NAMES = ("values.tsv", "variances.tsv", "labels.tsv", "genes.tsv")
GENE = ("gene", "genes", "genesymbol", "symbol", "genename", "geneid", "probe", "probeid", "id")
SIGNATURE = ("signature", "signatures", "geneset", "set", "gsname", "term", "pathway", "module", "name")


@dataclass(frozen=True, eq=False)
class Experiment:
    expression: pd.DataFrame
    """Gene x sample."""
    samples: pd.DataFrame
    """A column for each kind of label."""
    notes: tuple[str, ...]

    def groups(self, control: str, column: str | None = None) -> pd.Series:
        """The labels of the named column, or else of the one that has the control group."""
        names = list(self.samples.columns)
        holding = [name for name in names if (self.samples[name] == control).any()] or names
        fitting = [column] if column else columns.find(holding, ["group"]) or holding
        if len(fitting) > 1 or fitting[0] not in names:
            raise InputError(
                f"It is not clear which column of the sample table holds the group {control!r}. "
                f"Check its spelling, or choose among {listed(holding)} with --group-column."
            )
        return self.samples[fitting[0]]


def read_experiment(matrix: File, samples: File) -> Experiment:
    """The first column names the genes. The sample table says which of the others are samples."""
    table = read_table(matrix, lambda _: False)
    names = pd.Index([column for column in table.columns[1:] if not table.is_text(column)], dtype=str)
    if names.empty:
        raise InputError(
            f"{table.name} has no numbers. Give a row for each gene and a column for each sample."
        )
    labels = read_labels(samples, names)
    genes = pd.Index(columns.labels(table.frame.iloc[:, 0]), dtype=str)
    expression = table.numbers(list(labels.table.index), genes, whole=False)
    left_out = [column for column in table.columns[1:] if column not in expression]
    notes = [f"Columns that were not used as samples: {listed(left_out)}."] if left_out else []
    return Experiment(expression, labels.table, (*labels.notes, *notes))


def read_signatures(files: Sequence[File]) -> dict[str, list[str]]:
    """From GMT files, tables of signature and gene, and plain lists, which take their files' names."""
    signatures: dict[str, list[str]] = {}
    for file in files:
        found = _signatures(file)
        if not found:
            raise InputError(f"{name_of(file)} lists no genes. Give one on each line.")
        for name, genes in found:
            if name in signatures or not genes:
                problem = "is defined twice. Rename one" if genes else "has no genes. Put tabs between them"
                raise InputError(f"{name_of(file)}: the signature {name!r} {problem}.")
            signatures[name] = genes
    return signatures


def texts(summary: Summary) -> dict[str, str]:
    """The files of `FILE_NAMES`."""
    data = summary.data
    tables = [pd.DataFrame(entries, data.ids, data.samples) for entries in (data.values, data.variances)]
    tables.append(summary.groups.to_frame(summary.groups.name or "group"))
    named = [table.reset_index(names="id", allow_duplicates=True) for table in tables]
    return dict(zip(FILE_NAMES, map(to_tsv, [*named, summary.genes]), strict=True))


def _signatures(file: File) -> list[tuple[str, list[str]]]:
    path = PurePath(name_of(file).removesuffix(".gz"))
    lines = [line for line in text_of(file).split("\n") if line.strip(' \t,;"') and line[0] not in "#>"]
    if path.suffix.lower() == ".gmt":
        sets = ([entry.strip(' "') for entry in line.split("\t")] for line in lines)
        return [(row[0], [gene for gene in row[2:] if gene]) for row in sets]
    genes = [line.strip(' \t,;"') for line in lines]
    if not any(re.search(r"[\t,;]", gene) for gene in genes):
        genes = genes[1:] if columns.find(genes[:1], GENE) else genes
        return [(path.stem, genes)] if genes else []
    table = read_table(file, lambda _: True)
    gene, signature = columns.find(table.columns, GENE), columns.find(table.columns, SIGNATURE)
    if not (gene and signature):
        raise InputError(
            f"{table.name} has the columns {listed(table.columns)}. Name two of them signature and gene, "
            "or give one gene on each line, or a file whose name ends in .gmt."
        )
    rows = table.frame[table.frame[gene[0]] != ""]
    if (unnamed := rows.index[rows[signature[0]] == ""]).size:
        raise InputError(f"{table.name}, line {unnamed[0]}: the gene has no signature. Name it on every row.")
    return [(name, list(genes)) for name, genes in rows.groupby(signature[0], sort=False)[gene[0]]]
