"""Tables as text that is safe to open in a spreadsheet."""

import re
from typing import Any

import numpy as np
import pandas as pd

_FORMULA = re.compile(r"\s*(?![+-]\d+(\.\d+)?\Z)[=+@-]")
_NEEDS_CARE = re.compile(r'["\t\r\n]|\0\s*[=+@-]')


def to_tsv(frame: pd.DataFrame) -> str:
    """Tab-separated text. An apostrophe goes before text that a spreadsheet would run as a formula."""
    entries = np.empty(frame.shape, dtype=object)
    for j, (_, column) in enumerate(frame.items()):
        # Distinct values are few, and spelling each once is what makes a similarity matrix quick to write.
        codes, distinct = pd.factorize(column)
        entries[:, j] = np.array([*_spell_all(distinct.tolist()), ""], dtype=object)[codes]
    rows = [list(map(_spell, frame.columns)), *entries.tolist()]
    return "".join("\t".join(row) + "\n" for row in rows)


def _spell_all(values: list[Any]) -> list[str]:
    """Ids are many and seldom need care, so they are searched together first."""
    if set(map(type, values)) <= {str, int} and not _NEEDS_CARE.search("\0" + "\0".join(map(str, values))):
        return list(map(str, values))
    return list(map(_spell, values))


def _spell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.10g}"
    if not isinstance(value, str):
        return str(value)
    text = "'" + value if _FORMULA.match(value) else value
    return '"{}"'.format(text.replace('"', '""')) if re.search(r'["\t\r\n]', text) else text
