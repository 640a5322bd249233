"""The saved run that `fit` keeps in its folder, so that a fit that is cut short can go on."""

import signal
from pathlib import Path
from typing import TYPE_CHECKING

import click

from sampler.errors import InputError

if TYPE_CHECKING:
    from sampler.runtime.run import Run
    from sampler.runtime.snapshot import Change, Snapshot


def save(run: Run, path: Path) -> bool:
    """Whether the checkpoint was written. A failure is only reported, since the run itself is still sound."""
    try:
        run.save(path, force=True)
    except (InputError, MemoryError) as error:
        reason = error.__cause__ or str(error) or "there is too little memory"
        click.echo(f"The checkpoint {path} could not be written: {reason}", err=True)
        return False
    return True


def stop_and_save(run: Run, path: Path) -> bool:
    """As `save`. Ctrl-C is ignored meanwhile, so that a second one does not lose the run."""
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        run.stop()
        return save(run, path)
    finally:
        signal.signal(signal.SIGINT, handler)


def load_if_same(path: Path, wanted: Snapshot) -> Run | None:
    """The run saved at `path`, if going on from it gives the result that going on from `wanted` would."""
    from sampler.formats.saved.data import same_data
    from sampler.runtime.run import load

    try:
        run = load(path)
    except InputError:
        return None
    saved = run.snapshot()
    same_settings = saved.settings.as_dict() == wanted.settings.as_dict()
    same_changes = _changes_once_resumed(saved) == _changes_once_resumed(wanted)
    return run if same_settings and same_changes and same_data(saved.data, wanted.data) else None


def _changes_once_resumed(snapshot: Snapshot) -> tuple[Change, ...]:
    return (*snapshot.changes, snapshot.renewal) if snapshot.outdated else snapshot.changes
