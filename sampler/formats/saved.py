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
from sampler.models.counts.selection import CountsSelection
from sampler.models.gaussian.model import GaussianSelection
from sampler.models.model import Model, Selection
from sampler.runtime.snapshot import Change, Snapshot
from sampler.selection import propose
from sampler.settings import Settings

FORMAT_VERSION = 1
SUFFIX = ".dpscope"
MAX_BYTES = 6 * 2**30
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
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
    data, buffer = snapshot.data, io.BytesIO()
    record = {
        "format_version": FORMAT_VERSION,
        "written_by": version("dpscope"),
        "data": {"samples": data.samples.tolist(), "ids": data.ids.tolist(), "notes": data.notes}
        | {"roster": [data.roster.index.tolist(), data.roster.tolist()]}
        | _numbers(data),
        "asked": snapshot.asked.as_dict(),
        "settings": snapshot.settings.as_dict(),
        "learnt": _learnt(snapshot.model.selection),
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


def _numbers(data: Data) -> dict[str, Any]:
    if isinstance(data, Counts):
        copy_number = data.copy_number and data.copy_number._asdict()
        return {"alt": data.alt, "depth": data.depth, "copy_number": copy_number}
    return {"values": data.values, "variances": data.variances}


def _data(record: dict[str, Any]) -> Data:
    def table(name: str) -> pd.DataFrame:
        return pd.DataFrame(record[name], record["ids"], record["samples"])

    names, reasons = record["roster"]
    _require(all(isinstance(text, str) for text in (*names, *reasons, *record["notes"])))
    about = {"roster": pd.Series(reasons, names), "notes": record["notes"]}
    if "alt" not in record:
        return Measurements(table("values"), table("variances"), **about)
    copy_number = record["copy_number"] and CopyNumber(**record["copy_number"])
    return Counts(table("alt"), table("depth"), copy_number, **about)


def _learnt(selection: Selection) -> dict[str, Any]:
    learnt = {"under": dict(zip(selection.SETTINGS, selection.made_under, strict=True))}
    if isinstance(selection, GaussianSelection):
        scales = {"origin": selection.origin, "unit": selection.unit, "ratio": selection.scale_ratio}
        return learnt | scales | {"standardised": selection.standardised}
    assert isinstance(selection, CountsSelection)
    chosen = {} if selection.pending else {"precision": selection.precision, "reason": selection.reason}
    return learnt | {"empty": selection.empty_share, "prior_shape": selection.prior_shape} | chosen


def _selection(learnt: dict[str, Any], settings: Settings, samples: int) -> Selection:
    if settings.model == "gaussian":
        scales = np.array([learnt["origin"], learnt["unit"]], float)
        _require(scales.shape == (2, samples) and np.isfinite(scales).all() and scales[1].min() > 0)
        return GaussianSelection(
            made_under=GaussianSelection.settings_of(settings),
            origin=tuple(learnt["origin"]),
            unit=tuple(learnt["unit"]),
            standardised=bool(learnt["standardised"]),
            scale_ratio=float(learnt["ratio"]),
        )
    precision = learnt.get("precision")
    _require(0 < learnt["prior_shape"] <= 1 and (precision is None or 1 <= precision <= 10**7))
    return CountsSelection(
        made_under=CountsSelection.settings_of(settings),
        pending="precision" not in learnt,
        empty_share=float(learnt["empty"]),
        prior_shape=learnt["prior_shape"],
        precision=precision,
        reason=str(learnt.get("reason", CountsSelection.reason)),
    )


def _snapshot(record: dict[str, Any]) -> Snapshot:
    settings, asked = (Settings().replace(**record[name]) for name in ("settings", "asked"))
    data = _data(record["data"])
    model = propose(data, settings, _selection(record["learnt"], settings.resolved(data), data.shape[1]))
    chains = tuple(_chain(part, model) for part in record["chains"])
    changes = tuple(Change(dict(changed), tuple(iterations)) for changed, iterations in record["changes"])
    _require(len(chains) == settings.chains)
    _require(all(len(change.iterations) == len(chains) and _whole(*change.iterations) for change in changes))
    seconds = float(record["sampling_seconds"])
    _require(0 <= seconds < np.inf)
    return Snapshot(model, asked.frozen(), chains, changes, sampling_seconds=seconds)


def _chain(record: dict[str, Any], model: Model) -> Chain:
    """Compiled code trusts its indices, so they are checked here."""
    state, history, draws = State(**record["state"]), Draws(**record["history"]), Draws(**record["draws"])
    chain = replace(Chain(**record), state=state, history=history, draws=draws)
    (items, samples), most = model.data.shape, model.settings.max_clusters
    shape = model.positions_at(np.zeros((1, samples))).shape[1:]
    _require(
        _whole(chain.start, chain.iteration, chain.burn_in_end, chain.end)
        and chain.start <= chain.iteration <= chain.end
        and chain.start <= chain.burn_in_end < chain.end
        and state.labels.shape == draws.labels.shape[1:] == (items,)
        and state.labels.dtype == draws.labels.dtype == np.uint8
        and state.positions.shape[1:] == draws.positions.shape[1:] == shape
        and np.isfinite(state.positions).all()
        and np.isfinite(state.log_alpha)
        and np.array_equal(np.unique(state.labels), np.arange(state.clusters))
        and len(np.intersect1d(state.sticks, np.arange(most))) == len(state.sticks) == state.clusters
        and state.stick_weights.ndim == 1
        and _evenly_spaced(history, chain.iteration)
        and history.origin == 0
        and history.labels.shape == (len(history), 0)
        and history.positions.shape == (history.trace["clusters"].sum(), 0, samples)
        and _evenly_spaced(draws, chain.iteration)
        and draws.origin in (chain.start, chain.burn_in_end)
        and np.array_equal(draws.labels.max(axis=1).astype(int) + 1, draws.trace["clusters"])
        and len(draws.positions) == draws.trace["clusters"].sum()
        and np.isfinite(draws.positions).all()
    )
    np.random.PCG64().state = chain.generator  # type: ignore[assignment]
    return chain


def _evenly_spaced(draws: Draws, until: int) -> bool:
    """Whether the draws are at the iterations that their origin and stride say."""
    return (
        _whole(draws.origin, draws.stride - 1)
        and draws.trace.dtype == TRACE
        and draws.origin + draws.stride * len(draws) <= until
        and np.array_equal(
            draws.trace["iteration"], draws.origin + draws.stride * np.arange(1, len(draws) + 1)
        )
    )


def _whole(*numbers: Any) -> bool:
    return all(type(number) is int and 0 <= number < 2**62 for number in numbers)


def _require(holds: Any) -> None:
    if not holds:
        raise ValueError("the parts of the file contradict each other")
