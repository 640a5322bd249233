"""What the input says about its items beside their numbers, checked and held as read-only text."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from sampler.errors import InputError

type Drivers = pd.Series | Mapping[Any, str] | None


class TextTable:
    """A table that runs and results can share, since each `frame` is a new view of read-only entries."""

    def __init__(self, table: pd.DataFrame) -> None:
        self._index, self._columns = table.index, table.columns
        self._entries = table.to_numpy(object, copy=True)
        self._entries.flags.writeable = False

    def frame(self) -> pd.DataFrame:
        return pd.DataFrame(self._entries, self._index, self._columns, dtype=object, copy=False)


def checked_annotations(given: pd.DataFrame | None, items: pd.Index) -> TextTable:
    """A row for each of the items. One that `given` lacks has empty entries."""
    if given is None:
        return TextTable(pd.DataFrame(index=items))
    return TextTable(_as_text(pd.DataFrame(given), items, "annotations").reindex(items, fill_value=""))


def checked_drivers(given: Drivers, items: pd.Index) -> TextTable:
    """One column of labels, with a row for each driver in the order of the items."""
    if not isinstance(given, pd.Series | Mapping | None):
        raise InputError("drivers must give a label for each driver's id, as a Series or a dict.")
    labels = _as_text(pd.Series(given, dtype=object).to_frame("driver"), items, "drivers")
    labels = labels[labels["driver"] != ""]
    return TextTable(labels.iloc[np.argsort(items.get_indexer(labels.index))] if len(labels) else labels)


def _as_text(table: pd.DataFrame, items: pd.Index, source: str) -> pd.DataFrame:
    names, columns = table.index.astype(str), table.columns.astype(str)
    if names.has_duplicates or columns.has_duplicates:
        raise InputError(f"{source} repeats the name of a row or a column. Remove or rename the repeat.")
    if len(names) and not names.equals(items) and len(unknown := names[~names.isin(items)]):
        raise InputError(f"{source} has row {unknown[0]!r}, which the data lack. Index it by the items' ids.")
    entries = table.to_numpy(object)
    if pd.api.types.infer_dtype(entries.ravel("K"), skipna=False) != "string":
        entries = np.where(pd.isna(entries), "", np.frompyfunc(str, 1, 1)(entries))
    return pd.DataFrame(entries, names, columns, dtype=object, copy=False)
