"""Selection, and then the chains, in background threads."""

import os
import threading
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

from sampler.data import Data
from sampler.errors import InputError
from sampler.formats.saved import from_file, to_bytes
from sampler.formats.text.source import File
from sampler.formats.write.folder import write_files
from sampler.mcmc.algorithms import Algorithm
from sampler.mcmc.chain import Chain
from sampler.mcmc.workspace import workspace
from sampler.models.model import Model
from sampler.posterior.stopping import after_checkpoint, with_length
from sampler.result import Result
from sampler.runtime.cores import BATCH_SECONDS, core
from sampler.runtime.snapshot import Change, Snapshot, Status
from sampler.selection import propose, settle
from sampler.settings import RESTARTING, Settings

NOTICEABLE_SECONDS = 0.1
SELECTOR, JUDGE = -1, -2
"""The numbers of the threads that finish the selection and judge a checkpoint. The chains' count from 0."""


class _Abandoned(Exception):
    """Ends a selection that the run has no use for any more."""


class Run:
    """A handle on running chains. No method but `wait` and `result` blocks.

    A thread advances a copy of its chain, and hands it back only if nothing has intervened. So pauses and
    changes take effect at once, and the result does not depend on when a batch ended.
    """

    _model: Model
    _chains: list[Chain]
    _changes: tuple[Change, ...]
    _limits: list[int]  # the iteration that each chain may reach while paused

    def __init__(
        self,
        data: Data,
        settings: Settings,
        pace: float | None = None,
        paused: bool = False,
        saved: Snapshot | None = None,
    ) -> None:
        if not isinstance(data, Data):
            raise InputError(f"Expected Counts or Measurements, not {type(data).__name__}. See sampler.read.")
        self._changed = threading.Condition()
        self._threads: dict[int, threading.Thread] = {}
        self._preparing: dict[int, float] = {}  # since when
        self._asked, self._pace, self._paused, self._stopped = settings.frozen(), pace, paused, False
        self._error: Exception | None = None
        self._rate = self._selection_progress = 0.0
        self._outdated = saved is not None and saved.outdated
        with self._changed:
            if saved is None:
                self._begin(propose(data, settings))
            else:
                self._model, self._chains, self._changes = saved.model, list(saved.chains), saved.changes
                self._seconds = [saved.sampling_seconds] * len(saved.chains)
                self._hold()

    @property
    def pace(self) -> float | None:
        """Iterations a second for each chain. None is flat out."""
        return self._pace

    @pace.setter
    def pace(self, pace: float | None) -> None:
        with self._changed:
            self._pace = pace
            self._changed.notify_all()

    def snapshot(self) -> Snapshot:
        with self._changed:
            status = self._status()
            error = f"{type(self._error).__name__}: {self._error}" if self._error else None
            rate = self._rate if status == "running" else 0.0
            chains, seconds = tuple(self._chains), max(self._seconds)
            return Snapshot(
                self._model,
                self._asked,
                chains,
                self._changes,
                status,
                error,
                rate,
                seconds,
                self._selection_progress,
                self._outdated,
            )

    def pause(self) -> None:
        with self._changed:
            self._paused = True
            self._hold()

    def resume(self) -> None:
        with self._changed:
            self._paused, self._stopped, self._error = False, False, None
            self._wake()

    def step(self, iterations: int = 1) -> None:
        """Pause, and let each chain make this many more iterations."""
        with self._changed:
            if not self._paused:
                self.pause()
            self._limits = [limit + iterations for limit in self._limits]
            self._wake()

    def stop(self) -> None:
        """End the threads. The draws so far stay."""
        with self._changed:
            self._stopped = True
            self._hold()

    def restart(self) -> None:
        with self._changed:
            self._stopped, self._error = False, None
            self._begin(self._model.with_settings(self._asked.resolved(self._model.data)))

    def update(self, **settings: Any) -> None:
        """Change settings. The chains keep their state unless one of `settings.RESTARTING` changes.

        `iterations` moves the end of the run, but not to before where it is. Any other change but `loss`
        discards the kept draws and starts a fresh burn-in, so that no summary mixes two posteriors.
        """
        with self._changed:
            asked = self._asked.replace(**settings).frozen()
            model = propose(self._model.data, asked, self._model.selection)
            if model.selection is self._model.selection:
                model = self._model.with_settings(model.settings)
            old, new = self._model.settings.as_dict(), model.settings.as_dict()
            changed = {name: value for name, value in new.items() if value != old[name]}
            # Setting a prior that was being learnt changes the posterior, even if it is set to the default.
            changed |= {
                name: new[name]
                for name in sorted({*model.learnt} ^ {*self._model.learnt})
                if model.selection is self._model.selection
            }
            if asked.iterations is None and self._asked.iterations is None:
                changed.pop("iterations", None)
            elif asked.iterations != self._asked.iterations:
                changed["iterations"] = new["iterations"]
            self._asked = asked
            if changed.keys() & RESTARTING:
                self._begin(model)
            elif changed:
                if changed.keys() <= {"iterations", "loss"}:
                    if "iterations" in changed:
                        self._chains = with_length(self._chains, model.settings)
                    length = self._chains[0].end - self._chains[0].start
                    model = model.with_settings(model.settings.extended_to(length))
                else:
                    self._chains = [chain.under(model.settings) for chain in self._chains]
                self._changes += (Change(changed, tuple(chain.iteration for chain in self._chains)),)
                self._model = model
                self._wake()

    def edit(self, data: Data) -> None:
        """Go on with items changed or appended, holding the priors that were taken from the first data."""
        with self._changed:
            old = self._model
            if type(data) is not type(old.data) or not data.samples.equals(old.data.samples):
                raise InputError("Edited data must be of the same kind, with the same samples.")
            if len(data.ids) < len(old.data.ids):
                raise InputError("Items can be changed or appended, but not removed.")
            self._model = model = propose(data, self._asked, old.selection)
            self._chains = [chain.on_edited_data(model) for chain in self._chains]
            self._changes += (Change({"data": "edited"}, tuple(c.iteration for c in self._chains)),)
            self._wake()

    def wait(self, timeout: float | None = None) -> bool:
        """Block until no chain has work left, or the time is up. True if none has."""
        with self._changed:
            return self._changed.wait_for(lambda: not self._threads, timeout)

    def result(self) -> Result:
        """Wait for the end, or a pause, and summarise the draws."""
        self.wait()
        if self._error:
            raise self._error
        return Result(self.snapshot())

    def save(self, path: str | os.PathLike[str], force: bool = False) -> None:
        """Write the run as it is now to one file, which `load` opens. The chains are not disturbed."""
        write_files(Path(path).parent, {Path(path).name: to_bytes(self.snapshot())}, force)

    def _begin(self, model: Model) -> None:
        if self._outdated:
            model, self._outdated = propose(model.data, model.settings), False
        self._chains = [Chain.first(model, number) for number in range(model.settings.chains)]
        self._model, self._seconds = model, [0.0] * len(self._chains)
        self._changes = ()
        self._hold()

    def _hold(self) -> None:
        """Let no paused chain go further. A batch that is running now is thrown away when it returns.

        A thread keeps its batch only if the chain that it started from is still the run's, so a copy will do.
        """
        self._chains = [replace(chain) for chain in self._chains]
        self._limits = [chain.iteration for chain in self._chains]
        self._wake()

    def _status(self) -> Status:
        if self._error:
            return "failed"
        if all(chain.finished for chain in self._chains):
            return "finished"
        if self._stopped:
            return "stopped"
        if self._model.selection.pending and self._has_work():
            return "selecting"
        if any(time.perf_counter() - since > NOTICEABLE_SECONDS for since in list(self._preparing.values())):
            return "compiling"
        return "paused" if self._paused else "running"

    def _remaining(self, number: int) -> int:
        if self._stopped or self._error or number >= len(self._chains):
            return 0
        chain = self._chains[number]
        return (min(chain.end, self._limits[number]) if self._paused else chain.end) - chain.iteration

    def _has_work(self) -> bool:
        return any(self._remaining(number) > 0 for number in range(len(self._chains)))

    def _at_checkpoint(self) -> bool:
        waiting = all(chain.iteration == chain.end and not chain.finished for chain in self._chains)
        return waiting and not (self._stopped or self._error)

    def _renew(self) -> None:
        """Take an outdated run to the present model, with a fresh burn-in."""
        self._changes += (self.snapshot().renewal,)
        self._model, self._outdated = propose(self._model.data, self._model.settings), False
        self._chains = [chain.under(self._model.settings) for chain in self._chains]

    def _wake(self) -> None:
        if self._outdated and self._has_work():
            self._renew()
        if self._model.selection.pending:
            wanted = {SELECTOR: "dpscope-selection"} if self._has_work() else {}
        else:
            wanted = {n: f"dpscope-chain-{n}" for n in range(len(self._chains)) if self._remaining(n) > 0}
            if self._at_checkpoint():
                wanted = {JUDGE: "dpscope-checkpoint"}
        for number in sorted(wanted.keys() - self._threads.keys()):
            self._threads[number] = threading.Thread(None, self._work, wanted[number], (number,), daemon=True)
            self._threads[number].start()
        self._changed.notify_all()

    def _work(self, number: int) -> None:
        try:
            if number == SELECTOR:
                self._select()
            elif number == JUDGE:
                self._judge()
            else:
                self._sample(number)
        except _Abandoned:
            pass
        except Exception as error:
            with self._changed:
                self._error = error
        finally:
            with self._changed:
                del self._threads[number]
                self._preparing.pop(number, None)
                self._wake()

    def _select(self) -> None:
        proposed = self._model

        def still_wanted() -> bool:
            return self._model.selection is proposed.selection and self._model.data is proposed.data

        def progress(share: float) -> None:
            with self._changed:
                if not (still_wanted() and self._has_work()):
                    raise _Abandoned
                self._selection_progress = share

        settled = settle(proposed, progress)
        with self._changed:
            if still_wanted():
                self._model, self._selection_progress = settled.with_settings(self._model.settings), 0.0

    def _judge(self) -> None:
        with self._changed:
            if not self._at_checkpoint():
                return
            snapshot = self.snapshot()
        chains = after_checkpoint(snapshot)
        with self._changed:
            if self._chains[0] is snapshot.chains[0]:
                settings = self._model.settings.extended_to(chains[0].end - chains[0].start)
                self._chains, self._model = chains, self._model.with_settings(settings)

    def _sample(self, number: int) -> None:
        prepared: tuple[Model, Algorithm] | None = None
        batch, last = 1, time.perf_counter()
        while True:
            with self._changed:
                if (remaining := self._remaining(number)) <= 0 or self._model.selection.pending:
                    return
                if self._pace and not self._paused:
                    batch = min(batch, max(1, int(self._pace * BATCH_SECONDS)))
                    if (early := last + batch / self._pace - time.perf_counter()) > 0:
                        self._changed.wait(early)
                        continue
                chain, model = self._chains[number], self._model
            if prepared is None or prepared[0] is not model:
                prepared, batch = (model, self._prepare(number, chain, model)), 1
                continue

            with core():
                began = time.perf_counter()
                after = chain.ready_for(model, number).advanced(
                    prepared[1], model.settings.thin, min(batch, remaining)
                )
                seconds, made = time.perf_counter() - began, after.iteration - chain.iteration
            with self._changed:
                if number < len(self._chains) and self._chains[number] is chain:
                    self._chains[number] = after
                    self._seconds[number] += seconds
                    rate = made / max(seconds, began - last)
                    self._rate = 0.8 * self._rate + 0.2 * rate if 0.5 < self._rate / rate < 2 else rate
            batch, last = max(1, min(8 * batch, int(made * BATCH_SECONDS / seconds))), began

    def _prepare(self, number: int, chain: Chain, model: Model) -> Algorithm:
        """Build a chain's arrays. At first use this also compiles the algorithm."""
        self._preparing[number] = time.perf_counter()
        algorithm = workspace(model)
        chain.ready_for(model, number).advanced(algorithm, None, 0)
        del self._preparing[number]
        return algorithm


def start(data: Data, *, pace: float | None = None, paused: bool = False, **settings: Any) -> Run:
    """Start the chains and return at once."""
    return Run(data, Settings().replace(**settings), pace, paused)


def load(file: File) -> Run:
    """Open a saved run, paused. `resume` continues it as if it had never stopped, unless it is outdated."""
    saved = from_file(file)
    return Run(saved.data, saved.asked, paused=True, saved=saved)


def fit(data: Data, **settings: Any) -> Result:
    """Run the chains to the end and summarise them."""
    run = start(data, **settings)
    try:
        return run.result()
    finally:
        run.stop()
