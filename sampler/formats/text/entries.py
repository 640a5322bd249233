"""What one cell says: a number, in any usual spelling, or that it is missing."""

import math
import re
from collections.abc import Iterable

MISSING = ("", ".", "-", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "None")
_MISSING = {word.lower() for word in MISSING}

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


def is_missing(cell: str) -> bool:
    return cell.strip().lower() in _MISSING


def is_number_like(cell: str) -> bool:
    """Whether a number was meant, even one that `number` refuses, such as 12% or <5."""
    return bool(_NUMBER_LIKE.fullmatch(cell) or _PLAIN.fullmatch(cell.strip()))


def spelling_matters(cell: str) -> bool:
    """Whether reading the cell as a plain float could lose something, as with 007 or 1.000."""
    return bool(re.match(r"0\d", cell) or re.fullmatch(r"[1-9]\d{0,2}\.000", cell))


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The decimal mark, if some of these cells can be read with only one and none needs the other."""
    marks = set()
    for cell in cells:
        fitting = [mark for mark, spelling in _SPELLINGS.items() if spelling.fullmatch(_tidy(cell))]
        if len(fitting) == 1 and not is_missing(cell):
            marks.add(fitting[0])
    return marks.pop() if len(marks) == 1 else None


def number(cell: str, decimal: str | None, whole: bool) -> float:
    """The cell's value, NaN if missing, or a ValueError that says what is wrong.

    1,234 has two readings. The file's `decimal` mark settles it, or else that the numbers are `whole`.
    """
    cell = _tidy(cell)
    if is_missing(cell):
        return math.nan
    marks = ".,"
    if ambiguous := _AMBIGUOUS.fullmatch(cell):
        if decimal is None and ambiguous[1] == "," and not whole:
            raise ValueError("may have a decimal comma or a thousands separator. Write decimal points.")
        if decimal is None and ambiguous[1] == "." and whole:
            raise ValueError(
                "may have a decimal point or a thousands separator. Write reads as digits alone."
            )
        marks = decimal or "."
    elif _PLAIN.fullmatch(cell):
        return float(cell)
    for mark in marks:
        if _SPELLINGS[mark].fullmatch(cell):
            digits = re.sub(rf"[^\deE+\-{mark}]", "", cell).replace(mark, ".")
            if _PLAIN.fullmatch(digits):
                return float(digits)
    raise ValueError("is not a number. Correct it or leave it empty.")


def _tidy(cell: str) -> str:
    return cell.strip().replace("\u2212", "-")
