"""A run at one moment."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from sampler.data import Data
from sampler.mcmc.chain import Chain
from sampler.models.model import Model
from sampler.settings import Settings

Status = Literal["selecting", "compiling", "running", "paused", "finished", "stopped", "failed"]
RENEWED = {"likelihood": "renewed"}
"""The change that is recorded when an outdated run goes on."""


class Change(NamedTuple):
    settings: dict[str, Any]
    iterations: tuple[int, ...]
    """The last iteration of each chain under the settings before."""


@dataclass(frozen=True)
class Snapshot:
    """Nothing in it changes as the run goes on."""

    model: Model
    asked: Settings  # before the defaults were filled in
    chains: tuple[Chain, ...]
    changes: tuple[Change, ...] = ()
    status: Status = "paused"
    error: str | None = None
    rate: float = 0.0  # iterations a second, for one chain
    sampling_seconds: float = 0.0
    selection_progress: float = 0.0  # the share done, while selecting
    outdated: bool = False  # the draws are of an earlier release's likelihood, which cannot be sampled now

    @property
    def renewal(self) -> Change:
        """The change that going on from here makes, if the run is outdated."""
        return Change(RENEWED, tuple(chain.iteration for chain in self.chains))

    @property
    def notice(self) -> str:
        """What the user must be told about a run from an earlier release, or nothing."""
        origin = "This run was begun by an earlier dpscope, which had another likelihood for copy number."
        if self.outdated:
            return f"{origin} Going on discards its draws and starts a fresh burn-in under the present model."
        if any(change.settings == RENEWED for change in self.changes):
            return f"{origin} It went on with a fresh burn-in under the present model."
        return ""

    @property
    def preparing(self) -> bool:
        return self.status in ("selecting", "compiling")

    @property
    def working(self) -> bool:
        return self.preparing or self.status == "running"

    @property
    def data(self) -> Data:
        return self.model.data

    @property
    def settings(self) -> Settings:
        return self.model.settings

    @property
    def progress(self) -> float:
        return sum((c.iteration - c.start) / (c.end - c.start) for c in self.chains) / len(self.chains)

    @property
    def burning_in(self) -> bool:
        """The draws so far are provisional."""
        return any(chain.burning_in for chain in self.chains)

    def kept(self, at_most: int | None = None) -> list[np.ndarray]:
        """Evenly spaced indices into each chain's draws, as many for every chain."""
        number = min(len(chain.draws) for chain in self.chains)
        number = min(number, at_most or number)
        return [(np.arange(1, number + 1) * len(chain.draws)) // max(number, 1) - 1 for chain in self.chains]

    def kept_trace(self) -> np.recarray:
        """Chain x draw, since the last change of prior."""
        rows = [chain.draws.trace[index] for chain, index in zip(self.chains, self.kept(), strict=True)]
        return np.stack(rows).view(np.recarray)

    def kept_labels(self, at_most: int | None = None, items: np.ndarray | None = None) -> np.ndarray:
        """Chain x draw x item, from 0."""
        pairs = zip(self.chains, self.kept(at_most), strict=True)
        return np.stack([c.draws.labels[i if items is None else np.ix_(i, items)] for c, i in pairs])

    def positions_of(self, labels: np.ndarray, at_most: int | None = None) -> np.ndarray:
        """Look up chain x draw x any labels, as from `kept_labels`. Adds the axes of a position."""
        triples = zip(self.chains, self.kept(at_most), labels, strict=True)
        return np.stack([c.draws.positions[c.draws.offsets[i, None] + rows] for c, i, rows in triples])
