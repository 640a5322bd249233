"""Which extensions of the model for read counts to use, by their evidence. docs/tumours.md gives the rule.

Pilot chains on a subset of the mutations try the extensions in turn. Overdispersion is tried with every
background on, since it would otherwise take the blame for germline variants and tails, and merge real clones.
"""

import math
from dataclasses import replace
from typing import Any, Self

import numpy as np

from sampler.data import Counts
from sampler.models.backgrounds import OF_COUNTS, Background
from sampler.models.counts.genotypes import CLONAL
from sampler.models.counts.model import CountsModel
from sampler.models.counts.selection import CountsSelection
from sampler.runtime.cores import one_ahead
from sampler.selection import purity
from sampler.selection.counts import EMPTY_VAF, TAIL_LIMIT
from sampler.selection.pilot import DECISIVE, Pilot, Progress, run_pilot

PILOT_ITEMS = 2_000
"""Pilots see this many mutations, or a tenth of them if that is more."""
BEYOND_DOUBT, SECOND_LOOK = 10 * DECISIVE, 3
"""A subset cannot separate small clones, and their mixture looks overdispersed. So where overdispersion gains
less log evidence than the first of these, the search is repeated on that many times the mutations."""
PILOT_CAPS = (64, 250)
"""Pilots have the first cap on clusters, which is quicker, unless it binds."""
LEAST_TRUNK = 0.03
"""The share of the clustered mutations that a trunk needs."""
NEARLY_PURE = 0.85
"""If the trunk is in more of the cells than this in every sample, it cannot be told from germline
variants."""
WORTH_A_BACKGROUND = DECISIVE / 2
"""The log evidence that a background must add. It has already paid about as much again for its weight."""
LEAST_PRECISION = 20
HARMLESS = 4.5
"""An excess of variance under this over the square root of a cluster's size is too little to cut it in
two."""


def select(model: CountsModel, progress: Progress) -> CountsSelection:
    """The result does not depend on the seed."""
    items = max(PILOT_ITEMS, len(model.data.ids) // 10)
    search = _Search(model, progress, items).run()
    if 0 < search.gain_of_overdispersion < BEYOND_DOUBT and len(search.data.ids) == items < len(
        model.data.ids
    ):
        search = _Search(model, progress, SECOND_LOOK * items, search.done).run()
    chosen = search.best.model.selection
    return replace(
        chosen, pending=False, precision=None if chosen.precision == math.inf else chosen.precision
    )


class _Search:
    """`best` is the pilot of the model that has been chosen so far."""

    def __init__(self, model: CountsModel, progress: Progress, items: int, done: float = 0.0) -> None:
        self.settings, self._progress, self.done = model.settings, progress, done
        self.data, self.given_purity = _pilot_data(model, items), model.data.purity
        self.gain_of_overdispersion = 0.0
        self.checks_purity = model.selection.purity is not None and self.settings.purity_check == "auto"
        # An infinite precision is the binomial, but on the grid, where the evidence can be worked out.
        first = replace(model.selection, pending=False, precision=model.precision)
        for cap in PILOT_CAPS:
            settings = type(self.settings)(max_clusters=cap).resolved(self.data)
            settings = settings.replace(copy_number=self.settings.copy_number)
            self.best = self._run(CountsModel(self.data, settings, first))
            if (
                self.best.chain.trace["clusters"][-20:].max() < cap
                and self.best.chain.state.clusters < 0.7 * cap
            ):
                break

    def run(self) -> Self:
        self.check_purity()
        self.choose_multiplicity()
        self.add_backgrounds()
        self.choose_precision()
        self.drop_backgrounds()
        self.refine_purity()
        return self

    def check_purity(self) -> None:
        """Try the purity that each sample suggests alone. It is kept if a trunk is found, and fits no
        worse."""
        if not self.checks_purity:
            return
        rough = tuple(purity.search(self.data, self.given_purity).tolist())
        if rough != self.best.model.selection.purity:
            trial = self._try(afresh=True, purity=rough)
            if _trunk(trial).any() and not self.best.beats(trial):
                self.best = trial
        if (refined := self._refined_purity()) != self.best.model.selection.purity:
            self.best = self._try(purity=refined)

    def refine_purity(self) -> None:
        """Once more, now that the backgrounds have left the trunk. No pilot follows, so none is run."""
        if self.checks_purity:
            self.best = self.best._replace(
                model=self.best.model.with_selection(purity=self._refined_purity())
            )

    def choose_multiplicity(self) -> None:
        if self.settings.multiplicity == "auto" and self.best.model.selection.multiplicity == "clonal":
            trial = self._try(afresh=True, multiplicity="any")
            # With one sample, any clone can pass for a mixture of multiplicities, but not for a clear one.
            if trial.beats(self.best) and trial.clarity > self.best.clarity:
                self.best = trial

    def add_backgrounds(self) -> None:
        """Put in every background that is possible. Normal tissue has no trunk, and real clones at low
        VAF."""
        model, trunk = self.best.model, _trunk(self.best)
        if not trunk.any():
            return
        position, used = _position(self.best, trunk), model.selection.purity
        possible = {
            Background.TAIL: True,
            Background.GERMLINE: used is not None and (position * used).min() < NEARLY_PURE,
            Background.NOISE: self.data.shape[1] > 1,
        }
        asked = {kind: getattr(self.settings, kind.setting) for kind in OF_COUNTS}
        kinds = tuple(
            kind for kind in OF_COUNTS if asked[kind] == "on" or (asked[kind] == "auto" and possible[kind])
        )
        if kinds:
            limits = TAIL_LIMIT * position
            self.best = self._try(backgrounds=kinds, tail_limits=tuple(limits.round(4).clip(0.001).tolist()))

    def choose_precision(self) -> None:
        """Broaden one chain step by step. From a broad start, real clones would merge and stay merged."""
        present = self.data.alt > EMPTY_VAF * self.data.depth
        if self.settings.overdispersion != "auto" or not present.any():
            return
        depth, rungs = float(np.median(self.data.depth[present])), [self.best]
        # The excess is the variance beyond the binomial's at a typical depth, as a multiple of it.
        precisions = (float(f"{(depth - 1) / excess - 1:.3g}") for excess in 2.0 ** np.arange(-2, 30))
        broader = (
            self.best.model.with_selection(precision=min(precision, 1e7))
            for precision in precisions
            if precision >= LEAST_PRECISION
        )
        for model in one_ahead(_tabulated, broader):
            rungs.append(self._run(model, rungs[-1]))
            likeliest, clearest = max(rung.evidence for rung in rungs), max(rung.clarity for rung in rungs)
            # With deep reads a pilot can rest far below its best, so one fall is not enough.
            if all(r.evidence < likeliest - DECISIVE and r.clarity < clearest - DECISIVE for r in rungs[-2:]):
                break
        # Real clones are not quite beta-binomial, so the likeliest precision cuts some in overlapping parts.
        # By the strict evidence, a broad trunk gains nothing from passing subclones off as multiplicities.
        likelier = [
            rung
            for rung in rungs
            if rung.evidence > self.best.evidence and rung.strict_evidence > self.best.strict_evidence
        ]
        clearest = max((rung.clarity for rung in likelier), default=-math.inf)
        if clearest <= self.best.clarity + DECISIVE:
            return
        chosen = [rung for rung in likelier if rung.clarity > clearest - 2 * DECISIVE][-1]
        sizes = chosen.chain.state.sizes
        if (depth - 1) / (chosen.model.precision + 1) > HARMLESS / math.sqrt(np.median(sizes.repeat(sizes))):
            self.gain_of_overdispersion, self.best = chosen.evidence - self.best.evidence, chosen

    def drop_backgrounds(self) -> None:
        for kind in reversed(self.best.model.selection.backgrounds):
            if getattr(self.settings, kind.setting) == "auto":
                others = tuple(each for each in self.best.model.selection.backgrounds if each is not kind)
                trial = self._try(backgrounds=others)
                # A tail has a weight in every sample. It is one hypothesis, so it pays for one of them.
                items, samples = self.data.shape
                refund = (samples - 1) * math.log(items) if kind is Background.TAIL else 0
                if (
                    self.best.evidence + refund < trial.evidence + WORTH_A_BACKGROUND
                    or kind not in self.best.chain.state.labels
                ):
                    self.best = trial

    def _refined_purity(self) -> tuple[float, ...] | None:
        trunk, used = _trunk(self.best), self.best.model.selection.purity
        if not trunk.any():
            return used
        rough = np.array(used) * _position(self.best, trunk)
        return tuple(purity.refine(self.data, self.given_purity, rough, trunk).tolist())

    def _try(self, afresh: bool = False, **changes: Any) -> Pilot:
        return self._run(self.best.model.with_selection(**changes), None if afresh else self.best)

    def _run(self, model: CountsModel, earlier: Pilot | None = None) -> Pilot:
        self.done += (1 - self.done) / 8
        return run_pilot(model, lambda: self._progress(self.done), earlier)


def _tabulated(model: CountsModel) -> CountsModel:
    """The model, which now holds its tables."""
    model.tables()
    model.backgrounds()
    return model


def _pilot_data(model: CountsModel, items: int) -> Counts:
    """A random subset of the mutations that reach the caller's threshold, for which likelihoods are
    comparable."""
    data = model.data
    called = (data.alt >= model.selection.threshold.at(data.depth)).any(axis=1)
    rows = np.flatnonzero(called if called.any() else data.depth.any(axis=1))
    return data.take(np.sort(np.random.default_rng(0).permutation(rows)[:items]))


def _trunk(pilot: Pilot) -> np.ndarray:
    """Whether each mutation is in a cluster that is at or near the top in every sample."""
    state = pilot.chain.state
    positions = state.positions[:, 0]
    top = np.quantile(positions.repeat(state.sizes, axis=0), 0.95, axis=0, method="lower")
    near = (positions >= CLONAL * top - EMPTY_VAF).all(axis=1)
    enough = state.sizes[near].sum() >= LEAST_TRUNK * state.sizes.sum()
    return np.isin(state.labels, np.flatnonzero(near & enough))


def _position(pilot: Pilot, items: np.ndarray) -> np.ndarray:
    state = pilot.chain.state
    return np.median(state.positions[state.labels[items], 0], axis=0)
