"""What a run found."""

import math
from dataclasses import asdict
from functools import cached_property, reduce
from importlib.metadata import version
from itertools import combinations, repeat
from typing import Any

import numpy as np
import pandas as pd

from sampler.data import Data
from sampler.errors import InputError
from sampler.models.backgrounds import FIRST_BACKGROUND, Background
from sampler.models.counts.model import CountsModel
from sampler.placing.probabilities import place
from sampler.posterior.clones import Clones, judge
from sampler.posterior.clusters import Relabelled, assignment_table, cluster_table, relabel
from sampler.posterior.diagnostics import Diagnostics, diagnose
from sampler.posterior.estimate import MAX_TREE_ITEMS, point_estimate
from sampler.posterior.fit import Fit, check, fitted_table
from sampler.posterior.matching import ari
from sampler.posterior.similarity import similarity, together
from sampler.runtime.cores import in_parallel
from sampler.runtime.snapshot import Snapshot
from sampler.tree.tree import Tree, infer_tree

MAX_PSM_ITEMS = 10_000


class Result:
    """Summaries of a snapshot's draws, each made on first use. Clusters and chains count from 1."""

    def __init__(self, snapshot: Snapshot) -> None:
        if not len(snapshot.kept(1)[0]):
            raise InputError("There are no draws to summarise yet. Let the chains run.")
        self.snapshot, self.data, self.settings = snapshot, snapshot.data, snapshot.settings

    def __repr__(self) -> str:
        return f"Result({self.labels.max()} clusters in {self.data}; {self.diagnostics.verdict})"

    @cached_property
    def labels(self) -> np.ndarray:
        """The point estimate for `data.ids`. Cluster 1 is the largest, and 0 stands for any background."""
        return _from_one(self.estimate)

    @cached_property
    def estimate(self) -> np.ndarray:
        """`labels` as the sampler has them: clusters count from 0, and each background has a label."""
        return point_estimate(self._pooled, self.settings.loss, self._psm if self._has_tree else None)

    @cached_property
    def draws(self) -> np.ndarray:
        """Chain x kept draw x item. A label means nothing outside its own draw."""
        return _from_one(self._draws)

    @cached_property
    def assignments(self) -> pd.DataFrame:
        return assignment_table(self.data, self.estimate, self.relabelled, self.fit_check)

    @cached_property
    def clusters(self) -> pd.DataFrame:
        return cluster_table(self.snapshot, self.estimate, self.relabelled, self.fit_check, self._clones)

    @property
    def clones(self) -> pd.DataFrame | None:
        """Whether each cluster is clonal, subclonal or absent in each sample. None for the Gaussian model."""
        return self._clones.table if self._clones else None

    @cached_property
    def tree(self) -> Tree | None:
        """The posterior over clone trees, given the point estimate. None for the Gaussian model."""
        model = self.snapshot.model
        return infer_tree(model, self.estimate) if isinstance(model, CountsModel) else None

    @cached_property
    def tree_summary(self) -> dict[str, Any] | None:
        """A tree that fails is reported here, so that it never costs the clustering."""
        try:
            return self.tree.summary() if self.tree else None
        except Exception as error:
            return {"verdict": "failed", "advice": f"No tree was made: {type(error).__name__}: {error}"}

    @cached_property
    def backgrounds(self) -> dict[Background, int]:
        """The number of items in each background that the model uses."""
        labels = self.snapshot.model.backgrounds().labels
        return {Background(label): int((self.estimate == label).sum()) for label in labels}

    @cached_property
    def fitted(self) -> pd.DataFrame:
        return fitted_table(self.snapshot.model, self.estimate, self.median_positions, self.fit_check)

    @cached_property
    def fit_check(self) -> Fit:
        return check(self.snapshot.model, self.estimate, self.median_positions)

    @cached_property
    def median_positions(self) -> np.ndarray:
        """Cluster x kind of parameter x sample, as the sampler holds them."""
        return np.median(self.relabelled.positions, axis=0)

    @cached_property
    def relabelled(self) -> Relabelled:
        return relabel(self.snapshot, self.estimate)

    @cached_property
    def trace(self) -> pd.DataFrame:
        trace = self.snapshot.kept_trace()
        table = pd.DataFrame(trace.ravel()).drop(columns="log_alpha").dropna(axis=1, how="all")
        table.insert(0, "chain", np.repeat(np.arange(1, len(trace) + 1), trace.shape[1]))
        return table

    @cached_property
    def diagnostics(self) -> Diagnostics:
        counts = self._together if self._has_tree else repeat(None)
        estimates = in_parallel(point_estimate, self._parts, repeat(self.settings.loss), counts)
        return diagnose(
            self.snapshot, min((ari(*pair) for pair in combinations(estimates, 2)), default=math.nan)
        )

    def psm(self, items: np.ndarray | None = None) -> np.ndarray:
        """The posterior similarity of all items, or of those at these indices."""
        size = len(self.data.ids if items is None else items)
        if size > MAX_PSM_ITEMS:
            raise InputError(
                f"A PSM is limited to {MAX_PSM_ITEMS:,} items, not {size:,}. Pass their indices."
            )
        return self._psm.copy() if items is None else similarity(self._pooled[:, items])

    def predict(self, data: Data) -> pd.DataFrame:
        """Each new item's likeliest place, and its probability for a new cluster and for every fitted one.

        Samples are matched by name, and the fit does not change. docs/placing.md describes the table.
        """
        return place(self.snapshot, self.estimate, data)

    def summary(self) -> dict[str, Any]:
        """Plain values, fit for JSON."""
        counts = self.trace["clusters"].value_counts(normalize=True).sort_index()
        return {
            "version": version("dpscope"),
            "items": len(self.data.ids),
            "samples": list(self.data.samples),
            "left_out": int((self.data.roster != "").sum()),
            "input": list(self.data.notes),
            "likelihood": self.snapshot.model.description(),
            "positions": self.snapshot.model.quantity.value,
            "backgrounds": [{"name": kind.title, "size": size} for kind, size in self.backgrounds.items()],
            **self._about_clones(),
            "fit": self.fit_check.verdict,
            "poor_fits": int(self.fit_check.flagged.sum()),
            "wide_clusters": int(self.fit_check.too_wide.sum()),
            "clusters": int(self.labels.max()),
            "p_clusters": {str(k): float(p) for k, p in counts.items()},
            "settings": self.settings.as_dict(),
            "changes": [change._asdict() for change in self.snapshot.changes],
            "complete": self.snapshot.status == "finished",
            "diagnostics": _finite(asdict(self.diagnostics)),
            "sampling_seconds": self.snapshot.sampling_seconds,
        }

    def _about_clones(self) -> dict[str, Any]:
        model, clones = self.snapshot.model, self._clones
        if not (clones and isinstance(model, CountsModel)):
            return {"purity": {}, "suspect": []}
        used = model.selection.purity or [None] * len(self.data.samples)
        purity = {
            sample: {"given": given, "used": chosen}
            for sample, given, chosen in zip(self.data.samples, model.data.purity.tolist(), used, strict=True)
            if chosen or not math.isnan(given)
        }
        return {
            "purity": _finite(purity),
            "trunk": None if clones.trunk is None else clones.trunk + 1,
            "suspect": [{"cluster": k, "reason": why} for k, why in enumerate(clones.suspicions, 1) if why],
        }

    @cached_property
    def _clones(self) -> Clones | None:
        model = self.snapshot.model
        return (
            judge(model, self.estimate, self.relabelled.positions) if isinstance(model, CountsModel) else None
        )

    @cached_property
    def _draws(self) -> np.ndarray:
        return self.snapshot.kept_labels()

    @property
    def _pooled(self) -> np.ndarray:
        return self._draws.reshape(-1, self._draws.shape[2])

    @property
    def _has_tree(self) -> bool:
        return len(self.data.ids) <= MAX_TREE_ITEMS

    @property
    def _parts(self) -> list[np.ndarray]:
        """The chains, whose point estimates should agree. The halves of a lone chain stand in for two."""
        draws = self._draws
        return list(draws) if len(draws) > 1 else np.array_split(draws[0], min(2, draws.shape[1]))

    @cached_property
    def _together(self) -> list[np.ndarray]:
        return in_parallel(together, self._parts)

    @cached_property
    def _psm(self) -> np.ndarray:
        if not self._has_tree:
            return similarity(self._pooled)
        return np.divide(reduce(np.add, self._together), len(self._pooled))


def _from_one(labels: np.ndarray) -> np.ndarray:
    return np.where(labels < FIRST_BACKGROUND, labels + 1, 0)


def _finite(value: Any) -> Any:
    """JSON has no NaN or infinity."""
    if isinstance(value, dict):
        return {key: _finite(part) for key, part in value.items()}
    return None if isinstance(value, float) and not math.isfinite(value) else value
