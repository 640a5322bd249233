"""What one entry says: a number, in any usual spelling, or that it is missing."""

import math
import re
from collections.abc import Iterable

MISSING = ("", ".", "-", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "None")
_MISSING = {word.lower() for word in MISSING}
NO_LABEL = ("", ".", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL")
"""Fewer words mean missing among labels than among numbers: "None" is a treatment and "-" is a strand."""

_GROUPING = r"[ '\u2019\u00a0\u202f]"
_PLAIN = re.compile(r"[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf|infinity)", re.IGNORECASE)
_AMBIGUOUS = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")
_SPELLINGS = {
    mark: re.compile(
        rf"[+-]?(\d*|[1-9]\d{{0,2}}(([{other}]|{_GROUPING})\d{{3}})+)([{mark}]\d*)?([eE][+-]?\d+)?"
    )
    for mark, other in (".,", ",.")
}
"""Numbers by their decimal mark. The other mark may group thousands."""
_NUMBER_LIKE = re.compile(r"[(<>+\u2212$€£ -]*[.,]?\d[\d.,'\u2019\s]*([eE][+-]?\d+)?[%$€£)\s]*")


def is_missing(entry: str) -> bool:
    return entry.strip().lower() in _MISSING


def is_number_like(entry: str) -> bool:
    """Whether a number was meant, even one that `number` refuses, such as 12% or <5."""
    return bool(_NUMBER_LIKE.fullmatch(entry) or _PLAIN.fullmatch(entry.strip()))


def spelling_matters(entry: str) -> bool:
    """Whether reading the entry as a plain float could lose something, as with 007 or 1.000."""
    return bool(re.match(r"0\d", entry) or re.fullmatch(r"[1-9]\d{0,2}\.000", entry))


def decimal_mark(entries: Iterable[str]) -> str | None:
    """The decimal mark, if some of these entries can be read with only one and none needs the other."""
    marks = set()
    for entry in entries:
        fitting = [mark for mark, spelling in _SPELLINGS.items() if spelling.fullmatch(_tidy(entry))]
        if len(fitting) == 1 and not is_missing(entry):
            marks.add(fitting[0])
    return marks.pop() if len(marks) == 1 else None


def number(entry: str, decimal: str | None, whole: bool) -> float:
    """The entry's value, NaN if missing, or a ValueError that says what is wrong.

    1,234 has two readings. The file's `decimal` mark settles it, or else that the numbers are `whole`.
    """
    entry = _tidy(entry)
    if is_missing(entry):
        return math.nan
    marks = ".,"
    if ambiguous := _AMBIGUOUS.fullmatch(entry):
        if decimal is None and ambiguous[1] == "," and not whole:
            raise ValueError("may have a decimal comma or a thousands separator. Write decimal points.")
        if decimal is None and ambiguous[1] == "." and whole:
            raise ValueError(
                "may have a decimal point or a thousands separator. Write reads as digits alone."
            )
        marks = decimal or "."
    elif _PLAIN.fullmatch(entry):
        return float(entry)
    for mark in marks:
        if _SPELLINGS[mark].fullmatch(entry):
            digits = re.sub(rf"[^\deE+\-{mark}]", "", entry).replace(mark, ".")
            if _PLAIN.fullmatch(digits):
                return float(digits)
    raise ValueError("is not a number. Correct it or leave it empty.")


def _tidy(entry: str) -> str:
    return entry.strip().replace("\u2212", "-")
