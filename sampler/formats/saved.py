"""A saved run: a zip of `run.json` and NumPy arrays, with no pickle. docs/outputs.md gives the format."""

import io
import json
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import fields, replace
from importlib.metadata import version
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd

from sampler.data import CopyNumber, Counts, Data, Measurements
from sampler.errors import InputError
from sampler.formats.text.source import File, Upload, name_of
from sampler.mcmc.chain import Chain
from sampler.mcmc.draws import TRACE, Draws
from sampler.mcmc.state import State
from sampler.runtime.snapshot import Change, Snapshot
from sampler.settings import Settings
from sampler.target import Target, target_for

FORMAT_VERSION = 1
SUFFIX = ".dpscope"
MAX_BYTES = 6 * 2**30
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, LookupError, RuntimeError, TypeError, ValueError)


def is_saved(file: File) -> bool:
    return PurePath(name_of(file)).suffix.lower() == SUFFIX


def to_bytes(snapshot: Snapshot) -> bytes:
    data, buffer = snapshot.data, io.BytesIO()
    record = {
        "format_version": FORMAT_VERSION,
        "written_by": version("dpscope"),
        "data": {"samples": data.samples.tolist(), "ids": data.ids.tolist(), "notes": data.notes}
        | {"roster": [data.roster.index.tolist(), data.roster.tolist()]}
        | _numbers(data),
        "asked": snapshot.asked.as_dict(),
        "settings": snapshot.settings.as_dict(),
        "learnt": dict(snapshot.target.learnt),
        "changes": snapshot.changes,
        "sampling_seconds": snapshot.sampling_seconds,
        "chains": snapshot.chains,
    }
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:

        def spell(value: Any) -> Any:
            if not isinstance(value, np.ndarray):
                return {field.name: getattr(value, field.name) for field in fields(value)}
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
        return _snapshot(record)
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


def _numbers(data: Data) -> dict[str, Any]:
    if isinstance(data, Counts):
        copy_number = data.copy_number and data.copy_number._asdict()
        return {"alt": data.alt, "depth": data.depth, "copy_number": copy_number}
    return {"values": data.values, "variances": data.variances}


def _data(record: dict[str, Any]) -> Data:
    def table(name: str) -> pd.DataFrame:
        return pd.DataFrame(record[name], record["ids"], record["samples"])

    names, reasons = record["roster"]
    about = {"roster": pd.Series(reasons, names), "notes": record["notes"]}
    if "alt" not in record:
        return Measurements(table("values"), table("variances"), **about)
    copy_number = record["copy_number"] and CopyNumber(**record["copy_number"])
    return Counts(table("alt"), table("depth"), copy_number, **about)


def _snapshot(record: dict[str, Any]) -> Snapshot:
    settings, asked = (Settings().replace(**record[name]) for name in ("settings", "asked"))
    data = _data(record["data"])
    target = target_for(data, settings.resolved(data), record["learnt"])
    chains = tuple(_chain(part, target) for part in record["chains"])
    if len(chains) != settings.chains:
        raise ValueError("the number of chains differs from the setting")
    changes = tuple(Change(changed, tuple(iterations)) for changed, iterations in record["changes"])
    return Snapshot(target, asked, chains, changes, "paused", None, 0.0, record["sampling_seconds"])


def _chain(record: dict[str, Any], target: Target) -> Chain:
    """Compiled code trusts its indices, so they are checked here."""
    state, history, draws = State(**record["state"]), Draws(**record["history"]), Draws(**record["draws"])
    chain = replace(Chain(**record), state=state, history=history, draws=draws)
    (items, samples), most = target.data.shape, target.settings.max_clusters
    shape = target.positions_at(np.zeros((1, samples))).shape[1:]
    sound = (
        state.labels.shape == draws.labels.shape[1:] == (items,)
        and state.labels.dtype == draws.labels.dtype == np.uint8
        and state.positions.shape[1:] == draws.positions.shape[1:] == shape
        and np.isfinite(state.positions).all()
        and np.array_equal(np.unique(state.labels), np.arange(state.clusters))
        and len(np.intersect1d(state.sticks, np.arange(most))) == len(state.sticks) == state.clusters
        and history.trace.dtype == draws.trace.dtype == TRACE
        and np.array_equal(draws.labels.max(axis=1).astype(int) + 1, draws.trace["clusters"])
        and len(draws.positions) == draws.trace["clusters"].sum()
        and min(history.stride, draws.stride) > 0
        and chain.start <= chain.iteration <= chain.end
    )
    if not sound:
        raise ValueError("a chain does not fit its data")
    np.random.PCG64().state = chain.generator  # type: ignore[assignment]
    return chain
