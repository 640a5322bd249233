"""New data, put in the samples and the units of a fit."""

from typing import Any

import numpy as np
import pandas as pd

from sampler.data import CopyNumber, Counts, Data, Measurements
from sampler.errors import InputError

NAMES_SHOWN = 6


def aligned(new: Data, fitted: Data, purity: tuple[float, ...] | None = None) -> Data:
    """The new items with a column for each fitted sample. Copy number is kept if `purity` is given."""
    _check(new, fitted)

    def spread(entries: Any) -> pd.DataFrame:
        table = pd.DataFrame(np.broadcast_to(entries, new.shape), new.ids, new.samples)
        return table.reindex(columns=fitted.samples)

    if not isinstance(new, Counts):
        return Measurements(spread(new.values), spread(new.variances))
    assert isinstance(fitted, Counts)
    copy_number = None
    if purity is not None:
        given = new.copy_number or _normal_copy_number(new, fitted)
        copy_number = CopyNumber(*map(spread, given))._replace(purity=np.array(purity))
    return Counts(spread(new.alt), spread(new.depth), copy_number, haploid=new.haploid)


def _check(new: Data, fitted: Data) -> None:
    if not isinstance(new, Data):
        raise InputError(
            f"New items must be Counts or Measurements, as `sampler.read` gives, not {type(new).__name__}."
        )
    if isinstance(new, Counts) != isinstance(fitted, Counts):
        ours, theirs = ("read counts" if isinstance(d, Counts) else "measurements" for d in (fitted, new))
        raise InputError(f"The fit is of {ours}, and the new items are {theirs}. Give {ours}.")
    if len(unknown := new.samples.difference(fitted.samples, sort=False)):
        noun = "sample" if isinstance(new, Counts) else "dimension"
        raise InputError(
            f"The fit has no {noun} named {_quoted(unknown)}. It has {_quoted(fitted.samples)}. "
            f"Give the new items' {noun}s the same names, or leave out those that were not fitted."
        )


def _quoted(names: pd.Index) -> str:
    more = f" and {len(names) - NAMES_SHOWN:,} more" if len(names) > NAMES_SHOWN else ""
    return ", ".join(map(repr, names[:NAMES_SHOWN])) + more


def _normal_copy_number(new: Counts, fitted: Counts) -> CopyNumber:
    """Mutations without copy number are taken to be at normal loci only if all the fitted ones are."""
    known = fitted.copy_number
    assert known
    if ((known.major != 1) | (known.major + known.minor != known.normal))[fitted.depth > 0].any():
        raise InputError(
            "The fit used copy number, and the new mutations have none. "
            "Give it as columns of their table, or as segments."
        )
    normal = np.where(new.haploid, 1, 2)[:, None]
    error_rate = np.median(known.error_rate, axis=0)[fitted.samples.get_indexer(new.samples)]
    return CopyNumber(1, normal - 1, normal, None, error_rate)
