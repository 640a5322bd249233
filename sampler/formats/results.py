"""A result as files, in a folder or in a zip archive."""

import io
import json
import zipfile
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from sampler.formats import saved
from sampler.formats.write import exports, rounding, trees
from sampler.formats.write.folder import Files, Folder, reserved, write_files
from sampler.formats.write.tsv import to_tsv

if TYPE_CHECKING:
    from sampler.result import Result

SAVED_RUN = f"run{saved.SUFFIX}"
CHECKPOINT = f"checkpoint{saved.SUFFIX}"
SUMMARY = "summary.json"
REPORT = "report.html"
FILE_NAMES = (
    "assignments.tsv",
    "clusters.tsv",
    "clones.tsv",
    "fitted.tsv",
    "trace.tsv",
    "psm.tsv",
    *trees.FILE_NAMES,
    SUMMARY,
    SAVED_RUN,
)
"""The files that are written without being asked for."""
MAX_PSM_ITEMS = 2_000


def files(result: Result, layouts: Iterable[str] = (), extra: Files | None = None) -> Files:
    """The tables, the saved run, the exports for these other tools, and a summary that lists them all."""
    with ThreadPoolExecutor(1) as thread:  # Compressing the draws takes as long as summarising them.
        saved_run = thread.submit(saved.to_bytes, result.snapshot)
        contents = _tables(result)
        tree = result.tree if result.tree_summary and result.tree_summary["verdict"] != "failed" else None
    contents[SAVED_RUN] = saved_run.result()
    if tree:
        contents |= trees.texts(tree)
    for layout in layouts:
        contents |= exports.export(result, layout)
    contents |= extra or {}
    summary = result.summary() | {"tree": result.tree_summary, "files": [*contents, SUMMARY]}
    return contents | {SUMMARY: json.dumps(summary, indent=2, ensure_ascii=False) + "\n"}


def _tables(result: Result) -> dict[str, str | bytes]:
    tables = {
        "assignments": rounding.assignments(result),
        "clusters": rounding.clusters(result),
        "trace": rounding.trace(result),
        "fitted": rounding.fitted(result),
    }
    if result.clones is not None:
        tables["clones"] = result.clones.round(rounding.PROBABILITY_DECIMALS)
    if len(ids := result.data.ids) <= MAX_PSM_ITEMS:
        tables["psm"] = pd.DataFrame(result.psm().round(rounding.PROBABILITY_DECIMALS), columns=ids)
        tables["psm"].insert(0, "id", ids, allow_duplicates=True)
    return {f"{name}.tsv": to_tsv(table) for name, table in tables.items()}


def earlier(directory: Folder) -> list[str]:
    """The files that the last result wrote here. If any stayed, it would look like part of the next."""
    try:
        summary = json.loads(Path(directory, SUMMARY).read_bytes())
        # A summary that lists no saved run was written by another program.
        written = set(summary["files"]) if SAVED_RUN in summary["files"] else set()
        return sorted(path.name for path in Path(directory).iterdir() if path.name in written)
    except OSError, ValueError, LookupError, TypeError:
        return []


def write(result: Result, directory: Folder, force: bool = False, export: Iterable[str] = ()) -> None:
    replace_results(directory, files(result, export), force)


def replace_results(directory: Folder, contents: Files, force: bool) -> None:
    """Write what `files` returned. With `force`, it takes the place of the folder's earlier result."""
    with reserved(directory):
        write_files(directory, contents, force, stale=earlier(directory))


def zip_of(contents: Files) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as zipped:
        for name, content in contents.items():
            zipped.writestr(name, content)
    return buffer.getvalue()
