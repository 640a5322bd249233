"""From the annotations of the files' rows, one row of text for each item."""

import numpy as np
import pandas as pd

from sampler.formats.layouts import columns
from sampler.formats.layouts.annotations import DRIVER, GENE, PROTEIN_CHANGE
from sampler.formats.layouts.records import Records
from sampler.formats.text.entries import NO_LABEL

MOST_DISAGREEMENT = 0.2
"""A column describes samples, not items, if it varies within more than this share of the items that have
several entries in it. A VAF does, and an effect that two callers sometimes name differently does not."""


def of_items(records: Records, ids: pd.Index) -> pd.DataFrame:
    """The columns that describe the items. An item's different entries are joined by semicolons."""
    if records.annotations is None:
        return pd.DataFrame(index=ids)
    index, rows = records.frame.index, records.frame["annotation"].to_numpy(float)
    # A wide table has a record for each sample, and they share a row.
    distinct = ~np.isnan(rows) & (np.diff(rows, prepend=-1) != 0)
    items = ids.get_indexer(index.levels[0])[index.codes[0][distinct]]
    table = records.annotations.iloc[rows[distinct].astype(int)]
    found = {name: _of_items(column, items, len(ids)) for name, column in table.items()}
    return pd.DataFrame({name: text for name, text in found.items() if text is not None}, ids, dtype=object)


def _of_items(column: pd.Series, items: np.ndarray, count: int) -> np.ndarray | None:
    """Each item's text. None if the column is empty, or is not about items."""
    codes, values = pd.factorize(column.to_numpy())
    filled = np.append(~pd.Index(values, dtype=values.dtype).isin(NO_LABEL), False)[codes]
    if not filled.any():
        return None
    codes, items = codes[filled], items[filled]
    chosen = np.full(count, -1)
    chosen[items] = codes
    varying = np.flatnonzero(np.bincount(items[chosen[items] != codes]))
    always_kept = columns.bare(str(column.name)) in (*GENE, *PROTEIN_CHANGE, *DRIVER)
    if len(varying) > MOST_DISAGREEMENT * np.sum(np.bincount(items) > 1) and not always_kept:
        return None
    words = np.array(
        [f"{v:.15g}" if isinstance(v, float) else str(v) for v in values.tolist()] + [""], object
    )
    text = words[chosen]
    if len(varying):
        several = np.isin(items, varying)
        entries = pd.Series(words[codes[several]], dtype=object).groupby(items[several])
        text[varying] = entries.agg(lambda each: "; ".join(dict.fromkeys(each))).to_numpy()
    return text
