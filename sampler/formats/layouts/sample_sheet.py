"""A table with one row a sample, which gives its patient or its purity."""

from dataclasses import replace

import pandas as pd

from sampler.errors import InputError
from sampler.formats.layouts import columns
from sampler.formats.layouts.counts import COPY_NUMBER
from sampler.formats.layouts.records import Records
from sampler.formats.text.table import Table

ROLES = {"sample": columns.SAMPLE, "patient": columns.PATIENT, "purity": COPY_NUMBER["purity"]}


def is_one(table: Table) -> bool:
    found = columns.roles(table.columns, ROLES)
    return "sample" in found and len(found) > 1 and table.frame[found["sample"]].is_unique


def applied(records: Records, table: Table) -> Records:
    found = columns.roles(table.columns, ROLES)
    samples = columns.unique_ids(table, [found.pop("sample")])
    normals = records.matched_normals
    if absent := [name for name in records.samples if name not in samples and name not in normals]:
        raise InputError(f"{table.name} has no row for sample {absent[0]!r} of {records.source}. Add one.")
    fields = {
        role: table.floats(column, samples, whole=False) if role == "purity" else columns.ids(table, [column])
        for role, column in found.items()
    }
    entries = {role: records.of_samples(pd.Series(values, samples)) for role, values in fields.items()}
    note = f"{table.name} gives each sample's {' and '.join(found)}."
    return replace(records, frame=records.frame.assign(**entries)).noting(note)
