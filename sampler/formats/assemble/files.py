"""Recognise each file's layout, and join what they hold into one set of records."""

import glob
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePath

from sampler.errors import InputError
from sampler.formats.assemble import cohort, naming
from sampler.formats.assemble.supplements import Supplements
from sampler.formats.layouts import (
    columns,
    counts,
    measurements,
    pair,
    pairtree,
    purity,
    sample_sheet,
    segments,
)
from sampler.formats.layouts.records import UNNAMED, Records, Segments, joined
from sampler.formats.text.choices import Ambiguous, Choices, listed
from sampler.formats.text.decoding import text_of
from sampler.formats.text.delimited import UNHEADED, parse_table
from sampler.formats.text.source import File, Upload, name_of, stem_of
from sampler.formats.text.table import Table

ROLES = {"depth": "total depth", "variances": "variances", "std_errors": "standard errors"}
"""What the second of two matrices may hold."""
ROLES_BY_FILE_NAME = {
    "depth": r"depth|coverage|\b(nr|dp)\b",
    "variances": r"variance",
    "std_errors": r"\b(se|(std|standard) ?err(or)?s?)\b",
}
OPTIONS = "depth (--depth), variances (--variances) or standard errors (--std-errors)"
COUNT_LAYOUTS = (pairtree.read, counts.read, counts.read_unheaded)
TEXT = {
    *columns.SAMPLE,
    *columns.PATIENT,
    *sample_sheet.TEXT,
    *(names[0] for names in pairtree.LISTS.values()),
}


class Incomplete(InputError):
    """The files may be sound, but another has to go with them."""

    request = ""
    """What to ask of a user who is giving the files one at a time."""


class Supplement(Incomplete):
    """The files only add to reads or values: segments, a purity, a sample sheet, or Pairtree's JSON."""

    request = "Now add the reads or values to go with it."

    def __str__(self) -> str:
        return "Give a file of variant reads or of values."


def gather(files: Sequence[File], choices: Choices) -> Records:
    companions = {role: file for role in ROLES if (file := getattr(choices, role)) is not None}
    if len(companions) > 1:
        raise InputError("Give only one of depth, variances and standard errors.")
    if len(files) > 1:
        files = [file for file in files if file not in companions.values()]
    may_be_counts = not (companions or choices.value_column or choices.variance_column or choices.se_column)
    parts: list[Records] = []
    unknown: list[tuple[File, Table]] = []
    jsons, supplements = [], Supplements(_named_segments(choices))
    for file in files:
        name, text = name_of(file), text_of(file, choices.sheet)
        if text.startswith("##fileformat=VCF"):
            from sampler.formats.layouts import vcf, vcf_annotations

            parts.append(vcf_annotations.attached(vcf.read(name, text), text))
        elif re.match(r"\s*\{", text):
            jsons.append((name, text))
        elif logged := purity.read_log(name, text):
            supplements.purities.append(logged)
        else:
            table = parse_table(name, text, _is_label, loci=True)
            readings = (layout(table, choices) for layout in COUNT_LAYOUTS if may_be_counts)
            if part := next(filter(None, readings), None):
                parts.append(part)
            else:
                unknown.append((file, table))
    if not parts and not companions and (named := _files_of_sheet(unknown, files, choices)):
        return gather([*files, *named], choices)
    # A matrix may have a supplement's columns among its annotations, so a pair is left whole.
    if parts or len(unknown) + len(companions) > 2:
        unknown = [(file, table) for file, table in unknown if not supplements.take(table)]
    parts += _matrices(unknown, companions, choices, alone=not parts)
    if not parts:
        raise Supplement
    records = joined(supplements.applied_to_files(naming.with_sample_names(parts)))
    for name, text in jsons or _json_beside(records, files):
        records = pairtree.with_names(records, name, text)
    return cohort.with_patients(supplements.applied(records))


def _files_of_sheet(tables: list[tuple[File, Table]], given: Sequence[File], choices: Choices) -> list[File]:
    """The files that a sheet names, from its own folder. An uploaded sheet never leads to the server's."""
    if not tables or not all(_is_supplement(table) for _, table in tables):
        return []
    named: list[Path] = []
    for file, table in tables:
        if not isinstance(file, Upload) and sample_sheet.is_one(table):
            sheet = sample_sheet.read(table)
            kinds = ["reads"] if choices.segments else list(sample_sheet.FILES)
            if not sheet.files["reads"].empty:
                named += [Path(file).parent / path for kind in kinds for path in sheet.files[kind]]
    known = {Path(file).resolve() for file in given if not isinstance(file, Upload)}
    return [path for path in dict.fromkeys(named) if path.resolve() not in known]


def _is_label(column: str) -> bool:
    return columns.is_annotation(column) or columns.bare(column) in TEXT


def _is_supplement(table: Table) -> bool:
    return bool(segments.read(table) or purity.read(table)) or (
        sample_sheet.is_one(table) and not measurements.read(table, Choices())
    )


def _table(file: File, choices: Choices) -> Table:
    return parse_table(name_of(file), text_of(file, choices.sheet), _is_label, loci=True)


def _matrices(
    unknown: list[tuple[File, Table]], companions: dict[str, File], choices: Choices, alone: bool
) -> list[Records]:
    """The tables that are not read counts by themselves: a pair of matrices, or measurements."""
    tables = [table for _, table in unknown]
    names = listed(table.name for table in tables)
    pairs = [
        (tables[1 - k], table, role)
        for k, table in enumerate(tables if len(tables) == 2 else [])
        for role in _roles_by_name(table)
    ]
    for role, file in companions.items():
        if len(tables) > 1 or not alone:
            raise InputError(f"Too many files. Give one of reads or values to go with {name_of(file)}.")
        pairs = [(table, _table(file, choices), role) for table in tables]
    if not pairs and tables and all(map(_is_supplement, tables)):
        raise Supplement
    for table in [*tables, *(second for _, second, _ in pairs)]:
        if table.columns[0] == UNHEADED[0]:
            raise InputError(f"{table.name}: numbers stand where the header should. Add column names.")
    if len(pairs) == 1 and alone:
        return [pair.read(*pairs[0], choices)]
    parts = [measurements.read(table, choices) for table in tables]
    if all(parts):
        return list(filter(None, parts))
    if len(tables) == 2 and alone and not any(parts):
        answers = {
            f"{table.name} holds {words}": {role: file}
            for file, table in unknown[::-1]
            for role, words in ROLES.items()
        }
        raise Ambiguous(
            f"The names {names} do not say which file is which. Give one as {OPTIONS}.", "depth", answers
        )
    table = tables[parts.index(None)]
    problem = f"The columns of {table.name} ({listed(table.columns, 6)}) are not a layout that stands alone."
    fix = "Name its columns as in alt_counts and ref_counts, or x and x_se."
    if len(tables) == 1 and alone:
        error = Incomplete(f"{problem} {fix} If it is a matrix, it needs a second file: its {OPTIONS}.")
        error.request = f"Now add its {_partner_of(table)}. Is it complete by itself? {fix}"
        raise error
    raise InputError(f"{problem} {fix} Of matrices, give one pair and no other reads or values.")


def _roles_by_name(table: Table) -> list[str]:
    words = re.sub(r"[\W_]+", " ", PurePath(table.name).name.lower())
    return [role for role, pattern in ROLES_BY_FILE_NAME.items() if re.search(pattern, words)]


def _partner_of(table: Table) -> str:
    """What the other matrix of a pair would hold."""
    if roles := _roles_by_name(table):
        return "variant reads" if roles[0] == "depth" else "values"
    numbers = table.frame.select_dtypes("number").fillna(0).to_numpy(float)
    may_be_reads = ((numbers >= 0) & (numbers == numbers.round())).all()
    return "total depth, or its variances" if may_be_reads else "variances or standard errors"


def _named_segments(choices: Choices) -> list[Segments]:
    given = choices.segments or []
    given = [given] if isinstance(given, str | os.PathLike | Upload) else given
    found = []
    for sample, file in given.items() if isinstance(given, Mapping) else map(_sample_and_file, given):
        if not (each := segments.read(_table(file, choices), str(sample))):
            raise InputError(
                f"{name_of(file)} is not a table of segments. Give it the columns chromosome, start, end, "
                "and major and minor or total_cn."
            )
        found += each
    return found


def _sample_and_file(file: File) -> tuple[str, File]:
    if isinstance(file, str) and "=" in file and not Path(file).exists():
        sample, _, path = file.partition("=")
        return sample, path
    return UNNAMED, file


def _json_beside(records: Records, files: Sequence[File]) -> list[tuple[str, str]]:
    if records.layout != pairtree.LAYOUT or isinstance(files[0], Upload):
        return []
    path = Path(files[0])
    beside = list(path.parent.glob(glob.escape(stem_of(path.name)) + ".*json"))
    return [(name_of(beside[0]), text_of(beside[0]))] if len(beside) == 1 else []
