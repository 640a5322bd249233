"""Where mutations lie, and the copy number and purity that they have there."""

import re
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from sampler.errors import InputError
from sampler.formats.layouts.records import Segments
from sampler.formats.text.choices import listed

LOCUS = r"(?i)(?:^|[:_])(?:chr)?(\d{1,2}|[XY])[:_-](\d+)(?:$|[:_ -])"
"""Within a name such as X_13803804_G_A or CRUK0001:1:1564541:C."""


def loci(items: pd.DataFrame) -> pd.DataFrame:
    """Each item's chromosome and position, from its columns or its name. "" and NaN where unknown."""
    if "chromosome" not in items and items.index[:200].str.extract(LOCUS)[0].notna().mean() > 0.5:
        items = items.index.str.extract(LOCUS).set_axis(["chromosome", "position"], axis=1)
    items = items.reindex(columns=["chromosome", "position"])
    position = pd.to_numeric(items["position"], errors="coerce").to_numpy(float)
    return pd.DataFrame({"chromosome": _chromosomes(items["chromosome"], position), "position": position})


def from_segments(given: Sequence[Segments], places: pd.DataFrame) -> pd.DataFrame:
    """The major, minor and total copy number at each place, NaN outside every segment."""
    frame = pd.concat([each.frame for each in given]).sort_values(["start", "end"], ignore_index=True)
    frame["chromosome"] = _chromosomes(frame["chromosome"], frame["end"].to_numpy())
    segment = np.full(len(places), -1)
    rows_of = places.groupby("chromosome").indices
    for chromosome, part in frame.groupby("chromosome"):
        start, end = part["start"].to_numpy(), part["end"].to_numpy()
        if (overlap := np.flatnonzero(start[1:] < end[:-1])).size:
            raise InputError(
                f"{listed(dict.fromkeys(each.source for each in given))}: two segments of sample "
                f"{given[0].sample!r} overlap at {chromosome}:{start[overlap[0] + 1]:.0f}. Keep one of them."
            )
        rows = rows_of.get(chromosome, [])
        position = places["position"].to_numpy()[rows]
        k = np.searchsorted(start, position, side="right") - 1
        segment[rows] = np.where((k >= 0) & (position <= end[k]), part.index[k], -1)
    return frame.reindex(index=segment, columns=["major", "minor", "total"])


def purities(given: Any, samples: Sequence[str], known: Sequence[str]) -> np.ndarray:
    """From one number, one for each sample in order, or some by name: 0.7, "0.7,0.5", "A=0.7", {"A": 0.7}.

    NaN for a sample that is not named. Names may be any of those `known`.
    """
    if isinstance(given, Mapping | pd.Series):
        pairs = [(str(name), value) for name, value in given.items()]
    else:
        texts = [given] if isinstance(given, str | Real) else given
        parts = [part for text in texts for part in str(text).split(",") if part.strip()]
        pairs = [(name.strip(), value) for name, _, value in (part.rpartition("=") for part in parts)]
    names, values = [name for name, _ in pairs], [_purity(value) for _, value in pairs]
    if not any(names) and len(values) in (1, len(samples)):
        return np.broadcast_to(values, len(samples))
    if not set(names) <= set(known) or len(set(names)) < len(names):
        raise InputError(
            f"Give one purity for all samples, or one for each, in order or as SAMPLE=0.7. "
            f"The samples are {listed(samples, 60)}."
        )
    return pd.Series(values, names, float).reindex(samples).to_numpy()


def _purity(value: Any) -> float:
    try:
        if 0 < float(value) <= 1:
            return float(value)
    except TypeError, ValueError:
        pass
    raise InputError(
        f"Purity must be a fraction above 0 and at most 1, such as 0.7, not {str(value).strip()!r}."
    )


def _chromosomes(names: pd.Series, positions: np.ndarray) -> np.ndarray:
    """Without "chr" or a band. Human chromosomes 23 and 24 are X and Y."""
    codes, distinct = pd.factorize(names)
    plain = [re.sub(r"^CHR|(?<=[\dXY])[PQ][\d.]*$|\.0$", "", str(name).upper()) for name in distinct]
    if not {"X", "25"} & set(plain) and (positions > 1e6).any():
        plain = [{"23": "X", "24": "Y"}.get(name, name) for name in plain]
    return np.array([*plain, ""], object)[codes]
