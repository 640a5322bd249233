"""A result in the layouts that other tools read."""

import json

import numpy as np
import pandas as pd

from sampler.data import CopyNumber, Counts, Data
from sampler.errors import InputError
from sampler.formats.layouts import columns
from sampler.formats.layouts.annotations import GENE
from sampler.formats.write.folder import Files
from sampler.formats.write.tsv import to_tsv
from sampler.models.counts.genotypes import Copies, Genotypes
from sampler.models.counts.model import CountsModel
from sampler.models.model import Quantity
from sampler.result import Result

NAMES = {
    "pyclone": ("pyclone_input.tsv", "pyclone_results.tsv"),
    "pairtree": ("pairtree.ssm", "pairtree.params.json"),
    "clonevol": ("clonevol.tsv",),
    "arviz": ("trace.nc",),
}
LEAST_TELLING_FRACTION = 0.1
"""A lower cell fraction is raised to this to judge multiplicity, or stray reads would pass for copies."""


def possible(data: Data) -> list[str]:
    return list(NAMES) if isinstance(data, Counts) else ["arviz"]


def check(layout: str, data: Data) -> None:
    if layout not in possible(data):
        raise InputError(
            f"These data cannot be exported as {layout!r}. Choose from: {', '.join(possible(data))}."
        )


def export(result: Result, layout: str) -> Files:
    check(layout, result.data)
    writers = {"pyclone": _pyclone, "pairtree": _pairtree, "clonevol": _clonevol, "arviz": _arviz}
    contents = writers[layout](result)
    return dict(zip(NAMES[layout], contents, strict=True))


class _Clones:
    """A result in cell fractions and copies, whatever its own positions are. Label 0 is a background."""

    def __init__(self, result: Result) -> None:
        assert isinstance(result.data, Counts)
        self.data, self.labels, self._model = result.data, result.labels, result.snapshot.model
        self.copy_number = self._copy_number()
        self.copies = Copies.of(self.copy_number)
        centres = self._model.centres(result.relabelled.positions).astype(float)
        if self._model.quantity is Quantity.VAF:
            centres /= self._vafs_if_clonal()
        # Both are N x M, and NaN in a background.
        self.fractions, self.deviations = (
            np.insert(summary(centres.clip(0, 1), axis=0), 0, np.nan, axis=0)[self.labels]
            for summary in (np.mean, np.std)
        )

    def multiplicities(self, fractions: np.ndarray) -> np.ndarray:
        """A model of VAFs has none of its own, so there a mutation may be on any number of copies."""
        if isinstance(self._model, CountsModel) and self._model.quantity is Quantity.CELL_FRACTION:
            return self._model.multiplicities(fractions)
        genotypes = Genotypes(self.copies, self.data.depth > 0, "any", allele_loss=False)
        return genotypes.likeliest(self.data.alt, self.data.depth, fractions)

    def own_fractions(self, result: Result) -> np.ndarray:
        """N x M: the cell fraction that each VAF means. NaN without reads, or where the mutation was lost."""
        if self._model.quantity is Quantity.CELL_FRACTION:
            return result.fitted[self.data.samples + "_cell_fraction"].to_numpy(float)
        multiplicities = self.multiplicities(np.fmax(self.fractions, LEAST_TELLING_FRACTION))
        return self.data.values / (self.copies.slope * multiplicities)

    def _copy_number(self) -> CopyNumber:
        """With the purity that the model used. Failing that it is as given, or else 1."""
        haploid = self.data.haploid[:, None]
        given = self.data.copy_number or CopyNumber(minor=1 - haploid, normal=2 - haploid)
        used = self._model.selection.purity if isinstance(self._model, CountsModel) else None
        given = given._replace(purity=used or np.nan_to_num(self.data.purity, nan=1))
        return CopyNumber(*(np.broadcast_to(part, self.data.shape) for part in given))

    def _vafs_if_clonal(self) -> np.ndarray:
        """Cluster x sample: the position that stands for a cell fraction of 1, in a model of VAFs."""
        vafs = self.copies.slope * self.multiplicities(np.ones(self.data.shape))
        if isinstance(self._model, CountsModel):
            vafs = vafs / self._model.copies().slope  # Its positions allow for haploid loci already.
        return pd.DataFrame(vafs).groupby(self.labels).median().loc[1:].to_numpy()


def _pyclone(result: Result) -> tuple[str | bytes, ...]:
    """Mutations in a background are left out, since the layouts give every mutation a clone."""
    clones = _Clones(result)
    data, given, clustered = clones.data, clones.copy_number, clones.labels > 0

    def long(**fields: np.ndarray) -> str:
        keys = {"mutation_id": data.ids.to_numpy()[:, None], "sample_id": data.samples.to_numpy()}
        tables = {name: np.broadcast_to(part, data.shape) for name, part in (keys | fields).items()}
        return to_tsv(pd.DataFrame({name: table[clustered].ravel() for name, table in tables.items()}))

    whole = {f"{name}_cn": np.floor(getattr(given, name) + 0.5).astype(int) for name in given._fields[:3]}
    # PhyClone takes a cluster on few chromosomes for a loss, so it must not be given a stand-in for one.
    loci = {"chrom": data.chromosomes[:, None]} if (data.chromosomes[clustered] != "").all() else {}
    return long(
        ref_counts=data.depth - data.alt,
        alt_counts=data.alt,
        **whole,
        tumour_content=_with_decimal_points(given.purity.round(10)),
        error_rate=_with_decimal_points(given.error_rate),
        **loci,
    ), long(
        cluster_id=clones.labels[:, None],
        cellular_prevalence=_with_decimal_points(clones.fractions.round(4)),
        cellular_prevalence_std=clones.deviations.round(4),
        cluster_assignment_prob=result.relabelled.probabilities.round(4)[:, None],
    )


def _with_decimal_points(numbers: np.ndarray) -> np.ndarray:
    """As text. PhyClone refuses a column of fractions in which every entry looks like an integer."""
    distinct, codes = np.unique(numbers.astype(float), return_inverse=True)
    return np.array(list(map(repr, distinct.tolist())), object)[codes].reshape(numbers.shape)


def _clonevol(result: Result) -> tuple[str | bytes, ...]:
    """ClonEvol resamples each cluster's mutations, so it needs their own values, with no gaps."""
    clones = _Clones(result)
    data, labels = clones.data, clones.labels
    totals = pd.Series(clones.fractions.sum(axis=1)).groupby(labels).first().loc[1:]
    if "trunk" in result.clusters:
        totals[result.clusters["trunk"].to_numpy()] = np.inf
    numbers = totals.rank(method="first", ascending=False).astype(int)
    genes = columns.find(data.annotations.columns, GENE)
    names = data.annotations[genes[0]][data.ids] if genes else pd.Series("", data.ids)
    table = {
        "cluster": numbers.reindex(labels, fill_value=0).to_numpy(),
        "dpscope.cluster": labels,
        "id": data.ids,
        "gene": data.drivers.combine_first(names.mask(names.isin(["", "-"]), data.ids))[data.ids].to_numpy(),
        "is.driver": np.where(data.ids.isin(data.drivers.index), "TRUE", "FALSE"),
    }
    own = clones.own_fractions(result)
    fractions = np.where(np.isnan(own), clones.fractions, own)
    for j, sample in enumerate(data.samples):
        table[f"{sample}.ccf"] = (100 * fractions[:, j]).round(2)
        table[f"{sample}.vaf"] = (100 * data.values[:, j]).round(2)
        table[f"{sample}.depth"] = data.depth[:, j]
    return (to_tsv(pd.DataFrame(table)[labels > 0].sort_values("cluster", kind="stable")),)


def _pairtree(result: Result) -> tuple[str | bytes, ...]:
    """Pairtree's frequencies are of all cells, so `var_read_prob` leaves purity out."""
    clones = _Clones(result)
    data, labels = clones.data, clones.labels
    fractions = np.fmax(clones.fractions, LEAST_TELLING_FRACTION)
    multiplicities = np.where(labels[:, None] > 0, clones.multiplicities(fractions), 1)
    chances = (multiplicities * clones.copies.slope / clones.copy_number.purity).clip(max=1).round(4)
    ids = np.array([f"s{row}" for row in range(len(data.ids))])
    lists = {"var_reads": data.alt, "total_reads": data.depth, "var_read_prob": chances}
    joined = {name: [",".join(map(str, row)) for row in table.tolist()] for name, table in lists.items()}
    garbage, *clusters = (ids[labels == label].tolist() for label in range(labels.max() + 1))
    parameters = {"samples": data.samples.tolist(), "clusters": clusters, "garbage": garbage}
    return to_tsv(pd.DataFrame({"id": ids, "name": data.ids} | joined)), json.dumps(parameters) + "\n"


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
