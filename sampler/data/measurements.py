"""Measurements, with their variances."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from sampler.annotations import Drivers
from sampler.data.base import Data
from sampler.errors import InputError


class Measurements(Data):
    """N x M values, each with its own variance. Variance 0 is an exact value; NaN is a missing one.

    DataFrames are matched by their row and column names; `sources` names the two in error messages.
    """

    def __init__(
        self,
        values: Any,
        variances: Any,
        *,
        sources: Sequence[str] = ("values", "variances"),
        roster: pd.Series | None = None,
        notes: Sequence[str] = (),
        annotations: pd.DataFrame | None = None,
        drivers: Drivers = None,
    ) -> None:
        self.notes = tuple(notes)
        values, variances = self._take_tables(values, variances, sources, roster)
        self._annotate(annotations, drivers)
        self._refuse(np.isinf(values), sources[0], values, "is not finite. Leave a missing value empty.")
        self._refuse(variances < 0, sources[1], variances, "is negative. Give 0 for an exact value, or more.")
        self._refuse(
            np.isnan(variances) & ~np.isnan(values),
            sources[1],
            variances,
            "(empty) stands beside a value. Give its uncertainty, 0 if exact, or empty the value too.",
        )
        missing = np.isnan(values) | np.isinf(variances)
        if missing.all():
            raise InputError(f"{sources[0]} has no values: every cell is empty. Check the file.")
        self.values = np.where(missing, np.nan, values)
        self.variances = np.where(missing, np.nan, variances)
        self._freeze(self.values, self.variances)
