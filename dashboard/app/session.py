"""What one browser tab is looking at: a data set, its run, and the items selected."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import param

import sampler
from dashboard.app.background import Background, DrawsKey
from sampler.data import Data
from sampler.errors import InputError
from sampler.formats.assemble.cohort import patient_of
from sampler.formats.assemble.files import Incomplete
from sampler.formats.saved import from_file
from sampler.formats.text.choices import Ambiguous, without_options
from sampler.formats.text.source import File, name_of
from sampler.models import backgrounds
from sampler.runtime.snapshot import Snapshot
from sampler.settings import Settings
from sampler.simulate import EXAMPLES, Simulated

PACES = (1, 2, 5, 10, 20, 50, 100, 200, 400, 700, 1_000, 1_500, 3_000, None)
"""Iterations a second for each chain. None is flat out."""
WATCHING_SECONDS = 30
OPTIONS: dict[str | None, dict[str, float]] = {
    "three-clusters": {name: EXAMPLES["three-clusters"].defaults[name] for name in ("uncertainty", "noise")}
}
"""What the page lets one change in an example, with the defaults."""


@dataclass(frozen=True, eq=False)
class Source:
    """Data, and where they came from."""

    data: Data
    title: str
    example: str | None = None
    options: dict[str, float] = field(default_factory=dict)
    truth: pd.Series | None = None
    edited: bool = False
    files: Sequence[str] = ()
    choices: dict[str, Any] = field(default_factory=dict)  # the keywords that `files` were read with
    saved: Snapshot | None = None  # a run to go on from

    @property
    def patient(self) -> str | None:
        return patient_of(self.data)

    @classmethod
    def simulate(cls, example: str, **options: Any) -> Source:
        options = OPTIONS.get(example, {}) | options
        made = _simulated(example, **options)
        truth = pd.Series(made.truth, made.data.ids, name="Truth").astype(str)
        truth = truth.str.zfill(len(str(made.truth.max())))  # so that they sort as numbers
        truth = truth.mask(made.truth == 0, backgrounds.Background.TAIL.title)
        return cls(made.data, EXAMPLES[example].title, example, options, truth)

    @classmethod
    def load(cls, file: File) -> Source:
        saved = from_file(file)
        return cls(saved.data, f"Saved run {name_of(file)}", saved=saved)


@lru_cache(maxsize=4)
def _simulated(example: str, **options: Any) -> Simulated:
    """Data are read-only, so tabs share an example, and with it the model that its pilot chains chose."""
    return EXAMPLES[example].make(**options)


class SessionState(NamedTuple):
    """A session at one moment, from which another can go on."""

    source: Source
    snapshot: Snapshot
    chosen: dict[str, Any]  # the settings that the user has changed
    view: dict[str, Any]  # the parameters that say how the run is watched


class Session(param.Parameterized):
    """The views watch these parameters and call these methods. Nothing here draws."""

    source = param.Parameter(doc="The Source being clustered, or None before the page has loaded.")
    settings = param.Parameter(doc="The run's settings, with defaults filled in.")
    status = param.String(doc="The run's status when it was last looked at.")
    pace: Any = param.Selector(objects=list(PACES))
    selected = param.Parameter(doc="A boolean for each item, or None.")
    groups = param.Parameter(doc="A label for each item, as a Series in the order of the data, or None.")
    likelihood = param.Dict(doc="The model's description, which may be chosen after the run starts.")
    as_vaf = param.Boolean(doc="Plot VAFs where the clusters' positions are cell fractions.")
    problem = param.String(doc="Why the last request was refused.")
    download = param.Parameter(doc="The name and the bytes of the file that the user last asked for.")
    loading = param.Boolean(doc="Other data are being read, to take the place of these.")

    def __init__(self, defaults: Settings) -> None:
        super().__init__()
        self.run: sampler.Run | None = None
        self._defaults = defaults.as_dict()
        self._chosen: dict[str, Any] = {}
        self._loading: Background[tuple[Source, sampler.Run, dict[str, Any]]] = Background()
        self._result: tuple[DrawsKey, sampler.Result] | None = None

    def result(self, snapshot: Snapshot) -> sampler.Result:
        """The one Result that all tabs share for these draws, so that each summary is computed once."""
        key = DrawsKey.of(snapshot)
        if self._result is None or self._result[0] != key:
            self._result = key, sampler.Result(snapshot)
        return self._result[1]

    async def load(
        self,
        read: Callable[[], Source],
        settings: dict[str, Any] | None = None,
        paused: bool = False,
        related: bool = False,
    ) -> bool:
        """Read and start off the event loop. False if the data are refused, or have been superseded.

        `related` data are the present ones read another way, so the user's settings and labels stay.
        """

        def prepare() -> tuple[Source, sampler.Run, dict[str, Any]]:
            source = read()
            if source.saved:
                return (
                    source,
                    sampler.Run(source.data, source.saved.asked, paused=True, saved=source.saved),
                    {},
                )
            # Settings chosen for one data set may not suit another, so they do not carry over to it.
            alike = related or bool(source.example and self.source and self.source.example == source.example)
            chosen = dict(settings or (self._chosen if alike else {}))
            run = self._paused_run(source.data, chosen)
            run.pace = self.pace if alike else _pace_for_watching(run) if source.example else None
            return source, run, chosen

        self.loading = True
        try:
            prepared = await self._loading.run(prepare)
        except InputError as error:
            # The upload box asks for an answer or for another file, so neither is an error to show here.
            self.problem = "" if isinstance(error, Ambiguous | Incomplete) else without_options(str(error))
            return False
        finally:
            self.loading = self._loading.busy
        if prepared is None:
            return False
        source, run, chosen = prepared
        groups = self.groups.reindex(source.data.ids) if related and self.groups is not None else None
        view = {"pace": run.pace, "groups": groups if groups is not None and groups.count() else None}
        self._take_up(source, run, chosen, view, paused or bool(source.saved))
        return True

    def abandon_loading(self) -> None:
        """Stay with the present data."""
        self._loading.forget()
        self.param.update(loading=False, problem="")

    def state(self) -> SessionState:
        assert self.run is not None
        view = {name: getattr(self, name) for name in ("pace", "selected", "groups", "as_vaf")}
        return SessionState(self.source, self.run.snapshot(), dict(self._chosen), view)

    def restore(self, state: SessionState) -> None:
        """Go on from another session's state. The draws are those that its own run would have made."""
        source, snapshot, chosen, view = state
        run = sampler.Run(source.data, snapshot.asked, view["pace"], paused=True, saved=snapshot)
        self._take_up(source, run, dict(chosen), view, paused=snapshot.status in ("paused", "failed"))

    def _take_up(
        self, source: Source, run: sampler.Run, chosen: dict[str, Any], view: dict[str, Any], paused: bool
    ) -> None:
        self._result = None
        self.command("stop")
        self.run, self._chosen = run, chosen
        if not paused:
            run.resume()
        self.param.update({"source": source, "selected": None, "problem": ""} | view | self._of_the_model())

    def _paused_run(self, data: Data, chosen: dict[str, Any]) -> sampler.Run:
        settings = self._defaults | chosen
        if not isinstance(data, sampler.Counts):
            settings["model"] = "auto"
        return sampler.start(data, paused=True, **settings)

    def change(self, **changes: Any) -> None:
        """Change settings on the running chains. None restores a default."""
        if self.run is None:
            return
        try:
            self.run.update(**changes)
        except InputError as error:
            self.problem = str(error)
        else:
            self._chosen |= changes
            self.problem = ""
        self.param.update(self._of_the_model())
        # A refusal leaves the settings as they were, and the widgets must still go back to them.
        self.param.trigger("settings")

    def follow(self, snapshot: Snapshot) -> None:
        """Take in what the run decides for itself: its status, its likelihood and an automatic length."""
        self.param.update(status=snapshot.status, likelihood=snapshot.model.description())
        if self.run is not None and snapshot.settings.iterations != self.settings.iterations:
            self.param.update(self._of_the_model())

    def _of_the_model(self) -> dict[str, Any]:
        """The likelihood says which priors are learnt, so it must change together with the settings."""
        assert self.run is not None
        model = self.run.snapshot().model
        return {"settings": model.settings, "likelihood": model.description()}

    def edit(self, data: Data) -> None:
        """Go on with items changed or appended. New ones have no label."""
        assert self.run is not None
        self.run.edit(data)
        truth = None if self.source.truth is None else self.source.truth.reindex(data.ids)
        groups = self.groups
        if groups is not None:
            groups = truth if groups is self.source.truth else groups.reindex(data.ids)
        source = replace(self.source, data=data, truth=truth, edited=True)
        self.param.update(source=source, groups=groups, selected=None, problem="")

    def command(self, name: str) -> None:
        """Call the run's resume, pause, step, restart or stop."""
        if self.run is not None:
            getattr(self.run, name)()

    def select(self, selected: np.ndarray | None) -> None:
        self.selected = selected if selected is not None and selected.any() else None

    def close(self) -> None:
        self._loading.forget()
        self.command("stop")

    @param.depends("pace", watch=True)
    def _set_pace(self) -> None:
        if self.run is not None:
            self.run.pace = self.pace


def _pace_for_watching(run: sampler.Run) -> int:
    """The pace at which the run takes nearest to WATCHING_SECONDS."""
    iterations = run.snapshot().chains[0].end
    return min(filter(None, PACES), key=lambda pace: abs(iterations / pace - WATCHING_SECONDS))
