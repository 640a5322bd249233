"""A result as tables, as a zip archive, and as files in a folder."""

import io
import json
import os
import re
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from sampler.errors import InputError

if TYPE_CHECKING:
    from sampler.result import Result

FILE_NAMES = ("assignments.tsv", "clusters.tsv", "trace.tsv", "psm.tsv", "summary.json")
MAX_PSM_ITEMS = 2_000

_FORMULA = re.compile(r"\s*(?![+-]\d+(\.\d+)?\Z)[=+@-]")


def tables(result: "Result") -> dict[str, pd.DataFrame]:
    frames = {
        "assignments.tsv": result.assignments,
        "clusters.tsv": result.clusters,
        "trace.tsv": result.trace,
    }
    ids = result.data.ids
    if len(ids) <= MAX_PSM_ITEMS:
        psm = pd.DataFrame(result.psm().astype(float).round(4), columns=ids)
        psm.insert(0, "id", ids, allow_duplicates=True)
        frames["psm.tsv"] = psm
    return frames


def to_tsv(frame: pd.DataFrame) -> str:
    """Tab-separated text. An apostrophe goes before text that a spreadsheet would run as a formula."""
    cells = np.empty(frame.shape, dtype=object)
    for j, (_, column) in enumerate(frame.items()):
        # Distinct values are few, and spelling each once is what makes a similarity matrix quick to write.
        codes, distinct = pd.factorize(column)
        cells[:, j] = np.array([*map(_spell, distinct.tolist()), ""], dtype=object)[codes]
    rows = [list(map(_spell, frame.columns)), *cells.tolist()]
    return "".join("\t".join(row) + "\n" for row in rows)


def archive(result: "Result") -> bytes:
    """All the files, zipped."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as zipped:
        for name, text in _texts(result).items():
            zipped.writestr(name, text)
    return buffer.getvalue()


def check_writable(directory: str | os.PathLike[str], force: bool = False) -> None:
    """Raise what `write` would, so that a long run is not wasted. Makes the folder."""
    with _staging(Path(directory), force):
        pass


def write(result: "Result", directory: str | os.PathLike[str], force: bool = False) -> None:
    """Write all the files. Each is complete before any takes its name."""
    directory, texts = Path(directory), _texts(result)
    with _staging(directory, force) as staging:
        for name, text in texts.items():
            (staging / name).write_bytes(text.encode())
        for name in FILE_NAMES:
            if name in texts:
                (staging / name).replace(directory / name)
            else:
                # An earlier run's file would pass for one of this run's.
                (directory / name).unlink(missing_ok=True)


@contextmanager
def _staging(directory: Path, force: bool) -> Iterator[Path]:
    """A temporary folder inside the destination, from which a move is atomic."""
    try:
        earlier = [name for name in FILE_NAMES if (directory / name).exists()]
        if earlier and not force:
            raise InputError(
                f"{directory} already holds results ({earlier[0]}). "
                "Choose another folder, or replace them with --force."
            )
        directory.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".dpscope-", dir=directory) as staging:
            yield Path(staging)
    except OSError as error:
        raise InputError(f"Cannot write to {directory}: {error.strerror}. Choose another folder.") from error


def _texts(result: "Result") -> dict[str, str]:
    texts = {name: to_tsv(frame) for name, frame in tables(result).items()}
    return texts | {"summary.json": json.dumps(result.summary(), indent=2, ensure_ascii=False) + "\n"}


def _spell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.10g}"
    if not isinstance(value, str):
        return str(value)
    text = "'" + value if _FORMULA.match(value) else value
    return '"{}"'.format(text.replace('"', '""')) if re.search(r'["\t\r\n]', text) else text
