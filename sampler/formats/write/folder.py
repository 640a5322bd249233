"""Files are written whole or not at all, and never over earlier ones unless that is asked for."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from sampler.errors import InputError
from sampler.formats.text.choices import listed

Folder = str | os.PathLike[str]
Files = Mapping[str, str | bytes]

RESERVATION_LOCK = ".dpscope-reserved.lock"
WRITING_LOCK = ".dpscope-writing.lock"
STAGING = ".dpscope-unfinished"


def folder_names(patients: Iterable[str]) -> dict[str, str]:
    """Letters, digits, - and _ alone, and distinct even where a file system ignores case."""
    folders, taken = {}, set()
    for patient in patients:
        folder = stem = re.sub(r"[^\w-]+", "_", str(patient))[:50].strip("_-") or "patient"
        number = 1
        while folder.casefold() in taken:
            number += 1
            folder = f"{stem}-{number}"
        taken.add(folder.casefold())
        folders[patient] = folder
    return folders


@contextmanager
def reserved(directory: Folder) -> Iterator[None]:
    """Make the folder, and refuse it to every other fit, in this process or another, until the block ends."""
    with ExitStack() as stack:
        with _explaining_errors(directory):
            try:
                stack.enter_context(_locked(Path(directory, RESERVATION_LOCK), wait=False))
            except Timeout as error:
                raise InputError(
                    f"Another run of dpscope is writing to {directory}. Choose another folder, or let it end."
                ) from error
        yield


def check_writable(directory: Folder, force: bool, names: Iterable[str]) -> None:
    """Raise what `write_files` would, so that a long run is not wasted. Makes the folder."""
    with _staging(Path(directory), force, names):
        pass


def write_files(directory: Folder, files: Files, force: bool = False, stale: Iterable[str] = ()) -> None:
    """Each file is complete before any takes its name. `stale` names earlier files that must not stay."""
    directory, stale = Path(directory), [name for name in stale if name not in files]
    with _staging(directory, force, [*files, *stale]) as staging:
        for name, content in files.items():
            with (staging / name).open("wb") as stream:
                stream.write(content.encode() if isinstance(content, str) else content)
                stream.flush()
                os.fsync(stream.fileno())
        for name in files:
            (staging / name).replace(directory / name)
        for name in stale:
            (directory / name).unlink(missing_ok=True)


@contextmanager
def _staging(directory: Path, force: bool, names: Iterable[str]) -> Iterator[Path]:
    """A temporary folder inside the destination, from which a move is atomic.

    Writers take turns, so that two cannot both find a name free.
    """
    staging = directory / STAGING
    with _explaining_errors(directory), _locked(directory / WRITING_LOCK, wait=True):
        shutil.rmtree(staging, ignore_errors=True)  # If it is there, its writer was killed.
        earlier = [name for name in dict.fromkeys(names) if (directory / name).exists()]
        if earlier and not force:
            raise InputError(
                f"{directory} already holds results ({listed(earlier, 20)}). "
                "Choose another folder, or replace them with --force."
            )
        staging.mkdir()
        try:
            yield staging
        finally:
            shutil.rmtree(staging, ignore_errors=True)


@contextmanager
def _locked(path: Path, wait: bool) -> Iterator[None]:
    """The operating system releases this lock when its process ends, so a kill blocks nobody."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path, blocking=wait):
        try:
            yield
        finally:
            # The file is removed while it is still locked, and filelock makes a waiter open a new one.
            # Windows refuses this, and there filelock removes the file itself.
            with suppress(OSError):
                path.unlink()


@contextmanager
def _explaining_errors(directory: Folder) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write to {directory}: {error.strerror}. Choose another folder.") from error
