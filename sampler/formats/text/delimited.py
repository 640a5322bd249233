"""Delimited text to a Table. The first lines give the separator and the header; pandas parses the rest."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import pandas as pd

from sampler.errors import InputError
from sampler.formats.text import entries
from sampler.formats.text.choices import counted
from sampler.formats.text.decoding import text_of
from sampler.formats.text.source import File, name_of
from sampler.formats.text.table import ROW_NAMES, Table

SEPARATORS = "\t,;| "
UNHEADED = ("column 1", "column 2", "column 3", "column 4", "column 5")
HEAD_ROWS = 100
HEAD_ENTRIES = 4_000
MAX_PADDED_ENTRIES = 5 * 10**6
"""pandas pads every short or blank line to the full width, so a small file could use up all the memory."""


class Row(NamedTuple):
    line: int
    """Where the row ends: a quoted entry may span lines."""
    fields: list[str]


def read_table(file: File, keep_as_text: Callable[[str], bool]) -> Table:
    """The first column, any whose spelling matters, and those whose names pass `keep_as_text` stay text."""
    return parse_table(name_of(file), text_of(file), keep_as_text)


def parse_table(name: str, text: str, keep_as_text: Callable[[str], bool], loci: bool = False) -> Table:
    """With `loci`, rows of a chromosome and three or four numbers need no header: they get UNHEADED."""
    try:
        return _parse(name, text, keep_as_text, loci)
    except (csv.Error, pd.errors.ParserError) as error:
        raise InputError(
            f"{name} cannot be split into entries. Look for a quote that is never closed."
        ) from error


def _parse(name: str, text: str, keep_as_text: Callable[[str], bool], loci: bool) -> Table:
    lines = text.split("\n")
    heads = {separator: _head(lines, separator) for separator in SEPARATORS}
    separator = max(heads, key=lambda candidate: _plausibility(heads[candidate]))
    head = _from_header(heads[separator])
    if (
        loci
        and head
        and all(_is_locus(row.fields) for row in head[:2])
        and len(head[0].fields) == _width(head)
    ):
        head.insert(0, Row(head[0].line - 1, list(UNHEADED[: _width(head)])))
    if len(head) < 2:
        raise _no_rows(name)
    header, *sample = head
    names = _names(name, header, sample)
    sampled = [[entry for row in sample for entry in row.fields[j : j + 1]] for j in range(len(names))]
    numeric = [j for j, column in enumerate(sampled) if _may_be_number(column) and not keep_as_text(names[j])]
    decimal = entries.decimal_mark({entry for j in numeric for entry in sampled[j]})
    parsed = {j for j in numeric if j > 0 and not any(map(entries.spelling_matters, sampled[j]))}
    body = lines[header.line :]

    def load(width: int) -> pd.DataFrame:
        # An entry that is really in the file takes at least one character, its separator.
        if len(body) * width - len(text) > MAX_PADDED_ENTRIES:
            check_widths()
            raise InputError(
                f"{name}: {len(body):,} lines of up to {width:,} columns leave over {MAX_PADDED_ENTRIES:,} "
                "entries blank, which is the limit. Remove the blank lines and the empty columns."
            )
        frame = pd.read_csv(
            # A first row of the full width stops pandas from taking a longer row's first entries as an index.
            io.BytesIO("\n".join([separator.join(["0"] * width), *body]).encode()),
            sep=r"\s+" if separator == " " else separator,
            header=None,
            dtype=dict.fromkeys(set(range(width)) - parsed, object),
            na_values=dict.fromkeys(parsed, entries.MISSING),
            keep_default_na=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            decimal=decimal or ".",
            low_memory=False,
        )
        return frame.set_axis(frame.index + header.line).iloc[1:]

    def check_widths() -> int:
        return _check_widths(name, _rows(body, separator, header.line), len(names))

    try:
        frame = load(len(names))
    except pd.errors.ParserError as error:
        if "inside string" in str(error):
            raise
        frame = load(check_widths()).iloc[:, : len(names)]
    if decimal is None and re.search(r"\.000(?!\d)", text):
        # Far down a column of whole numbers, 1.000 may be a thousand. Only its text can show that.
        floats = frame.select_dtypes(float)
        parsed -= set(floats.columns[~(floats % 1 > 0).any()])
        frame = load(check_widths()).iloc[:, : len(names)]
    if len(frame) < (len(body) if body[-1] else len(body) - 1):
        _refuse_rows_joined_by_quotes(name, body, separator, header.line, len(names))
    frame = _without_empty_rows(frame)
    # pandas fills a short row with empty entries, which would look like missing values.
    if _empty(frame.iloc[:, -1]).any():
        check_widths()
    return Table(name, _named(name, frame, names), decimal)


def _rows(lines: Iterable[str], separator: str, offset: int = 0) -> Iterator[Row]:
    """The rows that are not empty."""
    if separator == " ":
        lines = map(str.strip, lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    return (Row(offset + reader.line_num, fields) for fields in reader if "".join(fields).strip())


def _head(lines: list[str], separator: str) -> list[Row]:
    """The first rows. Of the comments above them only the last is kept, since it may be the header."""
    head: list[Row] = []
    try:
        for row in _rows(lines, separator):
            if len(head) == 1 and _is_comment(head[0]) and _is_remark(row.fields):
                head.clear()
            head.append(Row(row.line, [field.strip() for field in row.fields]))
            if len(head) >= min(HEAD_ROWS, 10 + HEAD_ENTRIES // len(row.fields)):
                break
    except csv.Error:
        # With the wrong separator a quote may never close. With the right one, pandas reports it.
        pass
    return head


def _plausibility(head: list[Row]) -> tuple[bool, bool, bool, int, int]:
    """The right separator splits off numbers, and gives the rows one width."""
    width = _width(head)
    numbers = sum(entries.is_number_like(field) for row in head[-10:] for field in row.fields)
    alike = sum(len(row.fields) == width for row in head)
    return width > 1 and alike == len(head), width > 1 and numbers > 0, width > 1, alike, numbers


def _width(rows: list[Row]) -> int:
    """The commonest number of fields. Later rows win a tie, since titles come first."""
    return Counter(len(row.fields) for row in reversed(rows)).most_common(1)[0][0] if rows else 0


def _from_header(head: list[Row]) -> list[Row]:
    """Without the titles and comments above the header."""
    width = _width(head)
    for k, (row, below) in enumerate(pairwise(head)):
        filled = sum(map(bool, row.fields))
        lone = filled == 1 and row.fields[0] != "" and (len(row.fields) > 1 or width > 2)
        names_below = width > 1 and not any(_may_be_number([field]) for field in below.fields[1:])
        better_below = sum(map(bool, below.fields[1:])) > sum(map(bool, row.fields[1:])) or len(
            below.fields
        ) == width != len(row.fields)
        if not (lone or 2 * filled < width - 1 or (names_below and (better_below or _is_comment(row)))):
            return head[k:]
    return head[-1:]


def _names(name: str, header: Row, sample: list[Row]) -> list[str]:
    names = [" ".join(field.split()) for field in header.fields]
    width = _width(sample)
    if len(names) == width - 1 and any(row.fields[-1] for row in sample) and all(names):
        return [ROW_NAMES, *names]  # R leaves the row names out of the header.
    while len(names) > width and not names[-1]:
        names.pop()
    repeated = [column for column, count in Counter(names).items() if column and count > 1]
    if repeated and entries.is_number_like(repeated[0]):
        raise InputError(
            f"{name}, line {header.line}: numbers stand where the header should. Add column names."
        )
    return names


def _check_widths(name: str, rows: Iterable[Row], width: int) -> int:
    """Refuse a row that lacks entries or has values beyond the header. Return the most fields in a row."""
    most = width
    for row in rows:
        count = len(row.fields)
        most = max(most, count)
        if (count < width or "".join(row.fields[width:]).strip()) and not _is_remark(row.fields):
            fix = (
                "Complete the row, with NA for a missing value, or remove it."
                if count < width
                else "Name every column, and put quotes round an entry that holds the separator."
            )
            raise InputError(
                f"{name}, line {row.line}, row {row.fields[0][:60]!r}: "
                f"{counted(count, 'entry', 'entries')} under a header of {width}. {fix}"
            )
    return most


def _refuse_rows_joined_by_quotes(
    name: str, body: list[str], separator: str, offset: int, width: int
) -> None:
    """An entry may span lines, but two stray quotes, such as ditto marks, join all the rows between."""
    reader, start = csv.reader(body, delimiter=separator, skipinitialspace=True), 0
    for _ in reader:
        spanned = [line.split(separator) for line in body[start : reader.line_num]]
        if len(spanned) > 1 and all(
            len(f) >= width and any(map(entries.is_number_like, f)) for f in spanned[:2]
        ):
            raise InputError(
                f"{name}, line {offset + start + 1}: a quote opens an entry that takes in the rows down to "
                f"line {offset + reader.line_num}. Remove the quotes."
            )
        start = reader.line_num


def _without_empty_rows(frame: pd.DataFrame) -> pd.DataFrame:
    """With text trimmed, and without rows that are empty or hold only a comment."""
    for column in frame.select_dtypes(exclude="number"):
        trimmed = [str(entry).strip() for entry in frame[column].to_numpy(object, na_value="")]
        frame[column] = pd.Series(trimmed, frame.index, dtype=object)
    suspects = frame[[entry[:1] in "#" for entry in frame[0].to_numpy()]]
    if suspects.empty:
        return frame
    rows = suspects.astype(object).fillna("").map(str).to_numpy().tolist()
    return frame.drop(suspects.index[[not any(row) or (_is_remark(row) and not row[-1]) for row in rows]])


def _named(name: str, frame: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    if frame.empty:
        raise _no_rows(name)
    kept: dict[str, int] = {}
    for j, column in enumerate(names):
        if not column and _empty(frame[j]).all():
            continue
        if not column and kept:
            raise InputError(f"{name}, column {j + 1}: it has values but no name. Name it or remove it.")
        if column in kept:
            raise InputError(
                f"{name} has more than one column named {column!r}. Remove or rename the repeat."
            )
        kept[column] = j
    return frame[list(kept.values())].set_axis(list(kept), axis=1)


def _no_rows(name: str) -> InputError:
    return InputError(f"{name} has no rows of data. Give a header line, then one row an item.")


def _empty(values: pd.DataFrame | pd.Series) -> pd.DataFrame | pd.Series:
    return values.isna() | (values == "")


def _is_locus(fields: list[str]) -> bool:
    chromosome = re.fullmatch(r"(chr)?(\d+|[XY]|MT?)", fields[0], re.IGNORECASE)
    return bool(chromosome) and len(fields) in (4, 5) and _may_be_number(fields[1:])


def _is_comment(row: Row) -> bool:
    return row.fields[0].startswith("#")


def _is_remark(fields: Sequence[str]) -> bool:
    """A comment that cannot be an item whose name starts with #."""
    return fields[0].startswith("#") and not any(map(entries.is_number_like, fields[1:]))


def _may_be_number(fields: list[str]) -> bool:
    return all(entries.is_number_like(field) or entries.is_missing(field) for field in fields)
