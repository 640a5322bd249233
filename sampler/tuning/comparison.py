"""What two results for the same items differ in."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from sampler.errors import InputError
from sampler.posterior.matching import ari, contingency, match
from sampler.result import Result
from sampler.tuning.values import in_force


@dataclass(frozen=True, eq=False)
class Outcome:
    """The part of a result that a comparison needs. It has no draws, so many fit in memory."""

    settings: dict[str, Any]
    labels: np.ndarray  # from 1, or 0 for a background
    p_clusters: dict[int, float]
    verdict: str

    @classmethod
    def of(cls, result: Result) -> Outcome:
        shares = result.trace["clusters"].value_counts(normalize=True).sort_index().to_dict()
        labels = result.labels.astype(np.uint8)
        return cls(in_force(result.snapshot.model), labels, shares, result.diagnostics.verdict)

    @property
    def clusters(self) -> int:
        return int(self.labels.max())

    def in_terms_of(self, other: Outcome) -> np.ndarray:
        """Each item's cluster by the other's numbers, matched one to one.

        0 is a background, as in `labels`, and -1 is a cluster that the other lacks.
        """
        matched = match(contingency(other.labels, self.labels[None])[0, 1:, 1:])
        return np.r_[0, np.where(matched < 0, -1, matched + 1)][self.labels]


@dataclass(frozen=True, eq=False)
class Comparison:
    """Each result keeps its own cluster numbers, and 0 stands for any background."""

    settings: pd.DataFrame
    """A row for each setting that differs: `first`, `second`."""
    p_clusters: pd.DataFrame
    """A row for each K: `first`, `second`."""
    ari: float
    items: pd.DataFrame
    """`id`, its cluster in the `first` and in the `second`, and whether it `moved`."""

    @classmethod
    def of(cls, first: Outcome, second: Outcome, ids: pd.Index) -> Comparison:
        settings = pd.DataFrame({"first": first.settings, "second": second.settings}, dtype=object)
        differing = [name for name, value in first.settings.items() if value != second.settings[name]]
        p_clusters = pd.DataFrame({"first": first.p_clusters, "second": second.p_clusters})
        items = pd.DataFrame(
            {"id": ids, "first": first.labels.astype(int), "second": second.labels.astype(int)}
        )
        return cls(
            settings.loc[differing],
            p_clusters.fillna(0).sort_index().rename_axis("clusters"),
            ari(first.labels, second.labels),
            items.assign(moved=second.in_terms_of(first) != first.labels),
        )

    @property
    def moved(self) -> pd.DataFrame:
        """The items that left their cluster. Of two clusters that merge, the smaller moves."""
        moved = self.items[self.items["moved"]].drop(columns="moved")
        return moved.sort_values(["first", "second"]).reset_index(drop=True)

    @property
    def flows(self) -> pd.DataFrame:
        """The number of `items` for each pair of clusters that shares any."""
        return self.items.groupby(["first", "second", "moved"]).size().reset_index(name="items")


def compare(first: Result, second: Result) -> Comparison:
    if not first.data.ids.equals(second.data.ids):
        raise InputError("The two results must be for the same items, in the same order.")
    return Comparison.of(Outcome.of(first), Outcome.of(second), first.data.ids)
