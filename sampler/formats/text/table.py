"""A file's named columns, before any layout gives them a meaning."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sampler.errors import InputError
from sampler.formats.text import entries

ROW_NAMES = ""
"""The name given to a first column that has none."""


@dataclass(frozen=True)
class Table:
    name: str
    frame: pd.DataFrame
    """Indexed by line number. A column holds numbers, or trimmed text in which an empty entry is ""."""
    decimal: str | None

    @property
    def columns(self) -> list[str]:
        return self.frame.columns.tolist()

    def is_numeric(self, column: str) -> bool:
        """Whether numbers were meant. A few bad entries do not make a column text."""
        return self.numeric_share(column) >= 0.5

    def numeric_share(self, column: str) -> float:
        """The fraction of filled entries that look like numbers, among a thousand spread down the column."""
        values = self.frame[column]
        if pd.api.types.is_numeric_dtype(values):
            return float(values.notna().any())
        spread = values.iloc[:: len(values) // 1000 + 1]
        verdicts = [entries.is_number_like(entry) for entry in spread if not entries.is_missing(entry)]
        return sum(verdicts) / max(len(verdicts), 1)

    def is_text(self, column: str) -> bool:
        values = self.frame[column]
        if pd.api.types.is_numeric_dtype(values) or self.is_numeric(column):
            return False
        return not all(map(entries.is_missing, values))

    def numbers(self, columns: Sequence[str], ids: pd.Index, whole: bool) -> pd.DataFrame:
        """These columns as floats, or an InputError for the first entry that is not one."""
        values = np.empty((len(columns), len(ids)))
        for row, column in zip(values, columns, strict=True):
            row[:] = self.floats(column, ids, whole)
        return pd.DataFrame(values.T, index=ids, columns=list(columns), copy=False)

    def floats(self, column: str, ids: pd.Index, whole: bool) -> np.ndarray:
        values = self.frame[column]
        if pd.api.types.is_numeric_dtype(values):
            return values.to_numpy(float)
        codes, distinct = pd.factorize(values)
        parsed = np.empty(len(distinct))
        for code, entry in enumerate(distinct):
            try:
                parsed[code] = entries.number(entry, self.decimal, whole)
            except ValueError as error:
                row = ids[np.argmax(codes == code)]
                raise InputError(f"{self.name}, row {row!r}, column {column!r}: {entry!r} {error}") from None
        return parsed[codes]
