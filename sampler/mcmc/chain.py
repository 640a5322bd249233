"""One chain as a value. Advancing it gives a new one, and knows nothing of threads or clocks."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.cluster.vq import vq

from sampler.mcmc.algorithms import Algorithm, StickBreaking, sample
from sampler.mcmc.draws import TRACE, Draws
from sampler.mcmc.state import State, first_state, suited_to_learning, with_backgrounds
from sampler.models.gaussian.model import GaussianModel
from sampler.models.model import Model, Quantity
from sampler.settings import Settings

HISTORY_BUDGET = 2048


def draw_budget(items: int) -> int:
    """The most draws that a chain keeps unless `thin` is set: about 30 MB of labels."""
    return 2 * min(max(2**24 // items, 100), 2500)


@dataclass(frozen=True)
class Chain:
    state: State
    generator: dict[str, Any]  # the state of its PCG64
    iteration: int
    start: int  # when the present settings took effect
    burn_in_end: int
    end: int
    history: Draws  # the trace alone, of the whole run
    draws: Draws  # those since `start` until the first one after burn-in arrives
    doublings: int | None = None
    """While `end` is only a checkpoint, how often the run has been doubled. None once `end` is final."""

    @classmethod
    def first(cls, model: Model, number: int) -> Chain:
        rng = np.random.default_rng([model.settings.seed, number])
        state = first_state(model, rng)
        history = Draws.empty(0, 1, 0, (0, state.positions.shape[2]))
        return cls(state, dict(rng.bit_generator.state), 0, 0, 0, 0, history, history).under(model.settings)

    @property
    def trace(self) -> np.recarray:
        return self.history.trace.view(np.recarray)

    @property
    def finished(self) -> bool:
        return self.iteration == self.end and self.doublings is None

    @property
    def burning_in(self) -> bool:
        return not len(self.draws) or self.draws.origin != self.burn_in_end

    def under(self, settings: Settings) -> Chain:
        """Go on from the present state to a new posterior, with a fresh burn-in."""
        return replace(
            self,
            state=self.state.capped(settings.max_clusters),
            start=self.iteration,
            burn_in_end=self.iteration + int(settings.burn_in * settings.iterations),
            end=self.iteration + settings.iterations,
            doublings=0 if settings.automatic_length else None,
            draws=self._no_draws(self.iteration, 1),
        )

    def on_edited_data(self, model: Model) -> Chain:
        """As `under`, for edited data. Appended items start in the nearest cluster."""
        state = self.state
        joining = vq(model.points()[len(state.labels) :], state.positions[:, 0])[0]
        labels = np.r_[state.labels, joining].astype(np.uint8)
        return replace(self, state=replace(state, labels=labels)).under(model.settings)

    def ready_for(self, model: Model, number: int) -> Chain:
        """Before the first iteration under new settings, suit the state to what selection has decided."""
        if self.iteration != self.start:
            return self
        rng, state = np.random.default_rng([model.settings.seed, number, self.iteration, 1]), self.state
        if self.iteration == 0 and model.quantity is Quantity.CELL_FRACTION:  # The purity may be another.
            state = first_state(model, rng)
        if isinstance(model, GaussianModel) and model.learnt and np.isnan(state.hyperparameters).all():
            state = suited_to_learning(model, rng)
        fresh = model.positions_at(state.positions[:, 0])
        if fresh.shape != state.positions.shape:  # Clusters have gained or lost their correlations.
            state = replace(state, positions=fresh)
        state = with_backgrounds(state, model, rng)
        if state is self.state:
            return self
        return replace(
            self, state=state, draws=Draws.empty(self.start, 1, len(state.labels), fresh.shape[1:])
        )

    def advanced(self, algorithm: Algorithm, thin: int | None, most: int) -> Chain:
        """Run up to `most` iterations, stopping early wherever the rule for recording changes."""
        now, draws, budget = self.iteration, self.draws, draw_budget(len(self.state.labels))
        kept = now >= self.burn_in_end
        if kept and self.burning_in:
            draws = self._no_draws(self.burn_in_end, thin or 1)
        history = self.history.with_room(HISTORY_BUDGET)
        until = min(now + most, self.end if kept else self.burn_in_end, history.stride * HISTORY_BUDGET)
        if not (kept and thin):
            draws = draws.with_room(budget)
            until = min(until, draws.origin + draws.stride * budget)
        until = min(until, now + draws.stride * budget)

        rng = np.random.default_rng(0)
        rng.bit_generator.state = self.generator
        new = self._sample(algorithm, np.union1d(history.due(now, until), draws.due(now, until)), until, rng)
        draws = draws.extended(new)
        return replace(
            self,
            state=_unload(algorithm, self.state.positions.shape[2]),
            generator=dict(rng.bit_generator.state),
            iteration=until,
            history=history.extended(new),
            draws=draws if len(draws) else self.draws,
        )

    def _no_draws(self, origin: int, stride: int) -> Draws:
        return Draws.empty(origin, stride, len(self.state.labels), self.state.positions.shape[1:])

    def _sample(self, algorithm: Algorithm, due: np.ndarray, until: int, rng: np.random.Generator) -> Draws:
        items = len(self.state.labels)
        rows = len(due) * min(items, len(algorithm.common.partition.sticks))
        trace, labels = np.empty(len(due), TRACE), np.empty((len(due), items), np.uint8)
        positions = np.empty((rows, *self.state.positions.shape[1:]), np.float32)
        gaps = np.diff(due, prepend=self.iteration, append=until)
        sample(algorithm, _load(self.state, algorithm), gaps, trace, labels, positions, rng)
        trace["iteration"], trace["alpha"] = due, np.exp(trace["log_alpha"])
        return Draws(self.iteration, 1, trace, labels, positions)


def _load(state: State, algorithm: Algorithm) -> bool:
    """True if the algorithm held this partition already."""
    partition, clusters = algorithm.common.partition, state.clusters
    held = partition.clusters[0] == clusters and np.array_equal(partition.labels, state.labels)
    partition.labels[:], partition.clusters[0], partition.sticks[:clusters] = (
        state.labels,
        clusters,
        state.sticks,
    )
    partition.sizes[:] = np.pad(state.sizes, (0, len(partition.sizes) - clusters))
    algorithm.conjugate().positions[:clusters, :, : state.positions.shape[2]] = state.positions
    algorithm.common.log_alpha[0] = state.log_alpha
    common = algorithm.common
    np.copyto(common.hyperparameters, common.first_hyperparameters)
    np.copyto(
        common.hyperparameters, state.hyperparameters, where=common.learnt & ~np.isnan(state.hyperparameters)
    )
    return bool(held)


def _unload(algorithm: Algorithm, samples: int) -> State:
    common, clusters = algorithm.common, algorithm.common.partition.clusters[0]
    breaking = isinstance(algorithm, StickBreaking)
    return State(
        labels=common.partition.labels.copy(),
        positions=algorithm.conjugate().positions[:clusters, :, :samples].copy(),
        sticks=common.partition.sticks[:clusters].copy() if breaking else np.arange(clusters),
        stick_weights=algorithm.stick_weights.copy() if isinstance(algorithm, StickBreaking) else np.empty(0),
        log_alpha=float(common.log_alpha[0]),
        hyperparameters=np.where(common.learnt, common.hyperparameters, np.nan),
    )
