"""A result in the layouts that other tools read."""

import json

import numpy as np
import pandas as pd

from sampler.data import CopyNumber, Counts, Data
from sampler.errors import InputError
from sampler.formats.write.folder import Files
from sampler.formats.write.tsv import to_tsv
from sampler.models.model import Quantity
from sampler.result import Result

NAMES = {
    "pyclone": ("pyclone_input.tsv", "pyclone_results.tsv"),
    "pairtree": ("pairtree.ssm", "pairtree.params.json"),
    "arviz": ("trace.nc",),
}


def possible(data: Data) -> list[str]:
    return list(NAMES) if isinstance(data, Counts) else ["arviz"]


def check(layout: str, data: Data) -> None:
    if layout not in possible(data):
        raise InputError(
            f"These data cannot be exported as {layout!r}. Choose from: {', '.join(possible(data))}."
        )


def export(result: Result, layout: str) -> Files:
    check(layout, result.data)
    contents = {"pyclone": _pyclone, "pairtree": _pairtree, "arviz": _arviz}[layout](result)
    return dict(zip(NAMES[layout], contents, strict=True))


def _counts(result: Result) -> tuple[Counts, CopyNumber]:
    """Without copy number, the samples are taken to be pure and diploid."""
    data = result.data
    assert isinstance(data, Counts)
    return data, CopyNumber(*(np.broadcast_to(part, data.shape) for part in data.copy_number or CopyNumber()))


def _fractions(result: Result) -> np.ndarray:
    """Draw x cluster x sample cell fractions, whatever the model's own positions are."""
    model, (data, copies) = result.snapshot.model, _counts(result)
    centres = model.centres(result.relabelled.positions).astype(float)
    if model.quantity is Quantity.VAF:
        centres /= pd.DataFrame(slopes(data.values, copies)).groupby(result.labels).median().to_numpy()
    return centres.clip(0, 1)


def _pyclone(result: Result) -> tuple[str | bytes, ...]:
    (data, copies), fractions, labels = _counts(result), _fractions(result), result.labels

    def long(**columns: np.ndarray) -> str:
        keys = {"mutation_id": data.ids.to_numpy()[:, None], "sample_id": data.samples.to_numpy()}
        return to_tsv(
            pd.DataFrame({k: np.broadcast_to(v, data.shape).ravel() for k, v in (keys | columns).items()})
        )

    whole = {f"{name}_cn": np.floor(getattr(copies, name) + 0.5).astype(int) for name in copies._fields[:3]}
    # The tools take one purity for each sample, but a cell without reads holds the default.
    purity = np.where(data.depth > 0, copies.purity, 0).max(axis=0)
    return long(
        ref_counts=data.depth - data.alt,
        alt_counts=data.alt,
        **whole,
        tumour_content=np.where(data.depth > 0, copies.purity, np.where(purity > 0, purity, 1)),
        error_rate=copies.error_rate,
    ), long(
        cluster_id=labels[:, None],
        cellular_prevalence=fractions.mean(axis=0).round(4)[labels - 1],
        cellular_prevalence_std=fractions.std(axis=0).round(4)[labels - 1],
        cluster_assignment_prob=result.relabelled.probabilities.round(4)[:, None],
    )


def _pairtree(result: Result) -> tuple[str | bytes, ...]:
    """Pairtree's frequencies are of all cells, so `var_read_prob` leaves purity out."""
    data, copies = _counts(result)
    fractions = np.maximum(_fractions(result).mean(axis=0)[result.labels - 1], 0.1)
    chances = (slopes(data.values / fractions, copies) / copies.purity).clip(max=1).round(4)
    ids = np.array([f"s{row}" for row in range(len(data.ids))])
    lists = {"var_reads": data.alt, "total_reads": data.depth, "var_read_prob": chances}
    cells = {name: [",".join(map(str, row)) for row in table.tolist()] for name, table in lists.items()}
    clusters = [ids[result.labels == label].tolist() for label in range(1, result.labels.max() + 1)]
    parameters = {"samples": data.samples.tolist(), "clusters": clusters, "garbage": []}
    return to_tsv(pd.DataFrame({"id": ids, "name": data.ids} | cells)), json.dumps(parameters) + "\n"


def _arviz(result: Result) -> tuple[str | bytes, ...]:
    import xarray as xr

    trace = result.snapshot.kept_trace()
    coordinates = {"chain": np.arange(len(trace)) + 1, "draw": np.arange(trace.shape[1])}

    def group(**names: str) -> xr.Dataset:
        return xr.Dataset({new: (("chain", "draw"), trace[old]) for new, old in names.items()}, coordinates)

    groups = {
        "posterior": group(clusters="clusters", alpha="alpha", log_alpha="log_alpha", entropy="entropy"),
        "sample_stats": group(lp="log_posterior", iteration="iteration"),
    }
    return (bytes(xr.DataTree.from_dict(groups).to_netcdf(engine="h5netcdf")),)
