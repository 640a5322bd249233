"""A saved run: a zip of `run.json` and NumPy arrays, with no pickle. docs/outputs.md gives the format."""

import io
import json
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import fields
from importlib.metadata import version
from pathlib import PurePath
from typing import Any

import numpy as np

from sampler.errors import InputError
from sampler.formats.saved import chains as saved_chains
from sampler.formats.saved import data as saved_data
from sampler.formats.saved import selection as saved_selection
from sampler.formats.saved import version_1
from sampler.formats.saved.checks import require, whole
from sampler.formats.text.source import File, Upload, name_of
from sampler.runtime.snapshot import Change, Snapshot
from sampler.selection import propose
from sampler.settings import Settings

FORMAT_VERSION = 2
SUFFIX = ".dpscope"
MAX_BYTES = 6 * 2**30
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    ArithmeticError,
    AttributeError,
    EOFError,
    LookupError,
    RuntimeError,
    TypeError,
    ValueError,
)


def is_saved(file: File) -> bool:
    return PurePath(name_of(file)).suffix.lower() == SUFFIX


def to_bytes(snapshot: Snapshot) -> bytes:
    buffer = io.BytesIO()
    record = {
        "format_version": FORMAT_VERSION,
        "written_by": version("dpscope"),
        "data": saved_data.to_record(snapshot.data),
        "asked": snapshot.asked.as_dict(),
        "settings": snapshot.settings.as_dict(),
        "selection": saved_selection.to_record(snapshot.model.selection),
        "outdated": snapshot.outdated,
        "changes": snapshot.changes,
        "sampling_seconds": snapshot.sampling_seconds,
        "chains": snapshot.chains,
    }
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:

        def spell(value: Any) -> Any:
            if not isinstance(value, np.ndarray):
                return {field.name: getattr(value, field.name) for field in fields(value) if field.compare}
            name = f"{len(archive.filelist)}.npy"
            with archive.open(name, "w", force_zip64=True) as member:
                np.save(member, value, allow_pickle=False)
            return {"array": name}

        archive.writestr("run.json", json.dumps(record, default=spell))
    return buffer.getvalue()


def from_file(file: File) -> Snapshot:
    name = name_of(file)
    try:
        with zipfile.ZipFile(io.BytesIO(file.content) if isinstance(file, Upload) else file) as archive:
            if sum(member.file_size for member in archive.filelist) > MAX_BYTES:
                raise InputError(f"{name} unpacks to more than the limit of {MAX_BYTES:,} bytes.")
            record = json.loads(archive.read("run.json"), object_hook=_array_reader(archive))
        if record["format_version"] > FORMAT_VERSION:
            raise InputError(
                f"{name} was saved by a later dpscope, {record['written_by']}. Upgrade to open it."
            )
        try:
            return _snapshot(record)
        except InputError as error:  # Its advice is for data and settings that a user gives.
            raise ValueError from error
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"{name} cannot be opened: {error.strerror}. Check the path.") from error
    except _DAMAGE as error:
        raise InputError(
            f"{name} is damaged, unfinished or not a saved run. Copy or save it again."
        ) from error


def _array_reader(archive: zipfile.ZipFile) -> Callable[[dict[str, Any]], Any]:
    def read(part: dict[str, Any]) -> Any:
        if part.keys() != {"array"}:
            return part
        return np.load(io.BytesIO(archive.read(part["array"])), allow_pickle=False).copy()

    return read


def _snapshot(record: dict[str, Any]) -> Snapshot:
    if record["format_version"] == 1:
        record = version_1.upgrade(record)
    settings, asked = (Settings().replace(**record[name]) for name in ("settings", "asked"))
    settings = settings.replace(**dict.fromkeys(asked.unset_priors))
    data = saved_data.from_record(record["data"])
    selection = saved_selection.from_record(record["selection"], data, settings.resolved(data))
    model = propose(data, settings, selection)
    chains = tuple(saved_chains.from_record(part, model) for part in record["chains"])
    changes = tuple(Change(dict(changed), tuple(iterations)) for changed, iterations in record["changes"])
    require(len(chains) == settings.chains)
    require(all(len(change.iterations) == len(chains) and whole(*change.iterations) for change in changes))
    seconds, outdated = float(record["sampling_seconds"]), record["outdated"]
    require(0 <= seconds < np.inf and isinstance(outdated, bool))
    return Snapshot(model, asked.frozen(), chains, changes, sampling_seconds=seconds, outdated=outdated)
