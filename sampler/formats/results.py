"""A result as tables, as a zip archive, and as files in a folder."""

import io
import json
import re
import zipfile
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from sampler.formats.folder import Folder, check_writable, write_files  # noqa: F401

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


def write(result: "Result", directory: Folder, force: bool = False) -> None:
    write_files(directory, _texts(result), force, stale=FILE_NAMES)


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
