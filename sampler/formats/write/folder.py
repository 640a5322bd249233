"""Files are written whole or not at all, and never over earlier ones unless that is asked for."""

import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from sampler.errors import InputError
from sampler.formats.text.choices import listed

Folder = str | os.PathLike[str]
Files = Mapping[str, str | bytes]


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
    """A temporary folder inside the destination, from which a move is atomic."""
    try:
        earlier = [name for name in dict.fromkeys(names) if (directory / name).exists()]
        if earlier and not force:
            raise InputError(
                f"{directory} already holds results ({listed(earlier, 20)}). "
                "Choose another folder, or replace them with --force."
            )
        directory.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".dpscope-", dir=directory) as staging:
            yield Path(staging)
    except OSError as error:
        raise InputError(f"Cannot write to {directory}: {error.strerror}. Choose another folder.") from error
