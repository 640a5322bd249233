"""A fit for each patient, written to a folder of its own as soon as it ends."""

from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Executor
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from sampler.data import Data
from sampler.errors import InputError
from sampler.formats import results
from sampler.formats.assemble.files import gather
from sampler.formats.reading import assemble
from sampler.formats.text.choices import Choices, picked
from sampler.formats.text.source import File
from sampler.formats.write.folder import Files, Folder, check_writable, folder_names, reserved, write_files
from sampler.formats.write.tsv import to_tsv
from sampler.result import Result
from sampler.runtime.jobs import Failure, Jobs
from sampler.settings import Settings

SUMMARY = "cohort.tsv"
COLUMNS = ("folder", "items", "samples", "clusters", "verdict", "note", "fit")


def read_cohort(*files: File, **choices: Any) -> dict[str, Data | Failure]:
    """As `sampler.read` for each patient that the files name. The files are parsed once."""
    chosen = Choices(**choices)
    records = gather(files, chosen)
    if not records.patients:
        raise InputError(
            f"No patients are named in {records.source}. Add a patient_id column, or a table of sample and "
            "patient. For one person's samples, use fit."
        )
    patients: dict[str, Data | Failure] = {}
    for patient in picked(chosen.patient, records.patients, "patient", records.source) or records.patients:
        try:
            patients[patient] = assemble(records, replace(chosen, patient=patient))
        except InputError as error:
            patients[patient] = Failure.of(error)
    return patients


def fit_cohort(
    patients: Mapping[str, Data | Failure],
    directory: Folder,
    *,
    executor: Executor | None = None,
    force: bool = False,
    progress: Callable[[Iterable], Iterable] = iter,
    **settings: Any,
) -> pd.DataFrame:
    """Write each patient's results and a summary, which is also returned.

    A patient whose data could not be read is given as a Failure, and keeps its row.
    """
    Settings().replace(**settings)
    folders = folder_names(patients)
    files = [f"{folder}/{name}" for folder in folders.values() for name in results.FILE_NAMES]
    with reserved(directory):
        check_writable(directory, force, [SUMMARY, *files])

        rows = {name: _failed(data) for name, data in patients.items() if isinstance(data, Failure)}
        readable = {name: data for name, data in patients.items() if not isinstance(data, Failure)}
        names = list(readable)
        jobs = Jobs(_row_and_files, [(data, settings) for data in readable.values()], executor)
        for place, answer in progress(jobs):
            jobs.release(place)  # A large cohort's files would not all fit in memory.
            folder = Path(directory, folders[names[place]])
            rows[names[place]] = _write(answer, folder, force)

        table = pd.DataFrame([rows[name] for name in patients], columns=COLUMNS)
        table = table.astype(dict.fromkeys(("items", "samples", "clusters"), "Int64"))
        table.insert(0, "patient", list(patients))
        write_files(directory, {SUMMARY: to_tsv(table)}, force)
    return table


def _row_and_files(result: Result) -> tuple[dict[str, Any], Files]:
    """The files are returned, not written, since a worker may not be able to reach the folder."""
    (items, samples), diagnostics = result.data.shape, result.diagnostics
    note = "" if diagnostics.verdict == "converged" else diagnostics.advice
    row = {"items": items, "samples": samples, "clusters": result.labels.max()}
    row |= {"verdict": diagnostics.verdict, "note": note, "fit": result.fit_check.verdict}
    return row, results.files(result)


def _write(answer: tuple[dict[str, Any], Files] | Failure, folder: Path, force: bool) -> dict[str, Any]:
    if isinstance(answer, Failure):
        return _failed(answer)
    row, files = answer
    try:
        results.replace_results(folder, files, force)
    except InputError as error:
        return _failed(Failure.of(error))
    return row | {"folder": folder.name}


def _failed(failure: Failure) -> dict[str, Any]:
    return {"verdict": "failed", "note": failure.reason}
