"""A fit for every combination of some settings' values, and what changes between them."""

from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from sampler.data import Data
from sampler.errors import InputError
from sampler.posterior.matching import ari
from sampler.runtime.jobs import Failure, Jobs
from sampler.selection import propose
from sampler.settings import Settings
from sampler.tuning.comparison import Outcome
from sampler.tuning.values import has_effect, spell

FILE_NAMES = ("sweep.tsv", "sensitive.tsv")
UNFITTED = {None: "waiting", Failure("Cancelled."): "cancelled"}
"""The verdicts of combinations that have no result, and yet have not failed."""


class Sweep:
    """Checks every combination of values, starts a fit for each, and returns without waiting.

    The tables hold the fits that have ended so far. They measure against `reference`, which
    defaults to the result under the unvaried settings.
    """

    def __init__(
        self,
        data: Data,
        vary: Mapping[str, Iterable[Any]],
        settings: Settings,
        executor: Executor | None = None,
    ) -> None:
        self.data, self.vary = data, {name: list(values) for name, values in vary.items()}
        self.combinations = [
            dict(zip(self.vary, values, strict=True)) for values in product(*self.vary.values())
        ]
        held = propose(data, settings).selection
        asked = [
            propose(data, settings.replace(**combination), held).settings
            for combination in ({}, *self.combinations)
        ]
        _check(self.vary, asked[1:])
        # The unvaried settings come first. If a combination equals them, it shares their fit.
        # A prior that is not set must stay so, since the fit may learn it.
        fits = [each.as_dict() | dict.fromkeys(each.unset_priors) for each in asked]
        self._baseline_index = fits.index(fits[0], 1) - 1 if fits[0] in fits[1:] else None
        if self._baseline_index is not None:
            del fits[self._baseline_index + 1]
        self.jobs = Jobs(Outcome.of, [(data, fit) for fit in fits], executor)

    @property
    def baseline(self) -> Outcome | Failure | None:
        """The result under the unvaried settings."""
        return self.jobs.answers()[0]

    @property
    def outcomes(self) -> list[Outcome | Failure | None]:
        """One for each of `combinations`."""
        baseline, *others = self.jobs.answers()
        if self._baseline_index is not None:
            others.insert(self._baseline_index, baseline)
        return others

    def table(self, reference: Outcome | None = None) -> pd.DataFrame:
        """A row for each combination: the varied settings, `clusters`, `ari` and `verdict`."""
        against = reference or self.baseline

        def figures(outcome: Outcome | Failure | None) -> tuple[int | None, float, str]:
            if not isinstance(outcome, Outcome):
                return None, np.nan, UNFITTED.get(outcome, "failed")
            index = ari(against.labels, outcome.labels) if isinstance(against, Outcome) else np.nan
            return outcome.clusters, index, outcome.verdict

        found = pd.DataFrame(map(figures, self.outcomes), columns=["clusters", "ari", "verdict"])
        return pd.DataFrame(self.combinations).join(found.astype({"clusters": "Int64"}))

    def sensitive(self, reference: Outcome | None = None) -> pd.DataFrame:
        """The items that leave their `cluster` in any combination, least stable first.

        `moves` is the share of the fits in which they do, and `mostly_to` is where they most often go.
        A `cluster` of 0 is a background.
        """
        against = reference or self.baseline
        found = [outcome for outcome in self.outcomes if isinstance(outcome, Outcome)]
        if not (found and isinstance(against, Outcome)):
            return pd.DataFrame(columns=["id", "cluster", "moves", "mostly_to"])
        items = np.arange(len(against.labels))
        places = np.array(["background", *map(str, range(1, against.clusters + 1)), "new"])
        visits = np.zeros((len(items), len(places)), np.int32)
        for outcome in found:
            visits[items, outcome.in_terms_of(against)] += 1
        visits[items, against.labels] = 0
        table = pd.DataFrame({"id": self.data.ids, "cluster": against.labels.astype(int)})
        table["moves"] = visits.sum(axis=1) / len(found)
        table["mostly_to"] = places[visits.argmax(axis=1)]
        return table[table["moves"] > 0].sort_values(
            "moves", ascending=False, kind="stable", ignore_index=True
        )

    def tables(self, reference: Outcome | None = None) -> dict[str, pd.DataFrame]:
        return dict(zip(FILE_NAMES, (self.table(reference), self.sensitive(reference)), strict=True))


def sweep(
    data: Data, vary: Mapping[str, Iterable[Any]], *, executor: Executor | None = None, **settings: Any
) -> Sweep:
    """Fit every combination of the values in `vary`, and wait for the end."""
    started = Sweep(data, vary, Settings().replace(**settings), executor)
    list(started.jobs)
    return started


def _check(vary: dict[str, list[Any]], combinations: list[Settings]) -> None:
    if not (vary and combinations):
        raise InputError("Give at least one setting to vary, and at least one value for each.")
    for name, values in vary.items():
        if repeats := [value for place, value in enumerate(values) if value in values[:place]]:
            raise InputError(f"{name} is given the value {spell(repeats[0])} twice. Remove the repeat.")
        # Identical fits would wrongly suggest that the clusters are robust to the setting.
        if not any(has_effect(name, combination) for combination in combinations):
            first = combinations[0]
            raise InputError(
                f"{name} has no effect on the {first.algorithm} {first.model} model. Vary another."
            )
