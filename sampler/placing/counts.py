"""The likelihoods of new mutations under a fitted model for read counts."""

from dataclasses import replace
from functools import cache
from itertools import starmap

import numpy as np
from scipy.sparse import csr_array
from scipy.special import betaln

from sampler.data import Counts, Data
from sampler.models.counts.model import CountsModel
from sampler.models.counts.reads import Reads
from sampler.models.counts.selection import CountsSelection
from sampler.placing.alignment import aligned
from sampler.placing.likelihood import NewItems
from sampler.selection.counts import propose

LEAST_VAF = 1e-12
"""A stored position can round to 0 or 1, whose logarithm is of no use."""


def new_mutations(fitted: CountsModel, new: Data) -> NewItems:
    model = PlacingModel(fitted, new)
    return OnGrid(model) if model.on_grid else Conjugate(model)


class PlacingModel(CountsModel):
    """The model of the new mutations. What a model works out from all of its data comes from the fit."""

    def __init__(self, fitted: CountsModel, new: Data) -> None:
        data = aligned(new, fitted.data, fitted.selection.purity)
        assert isinstance(data, Counts)
        super().__init__(data, fitted.settings, _with_new_genotypes(fitted, data))
        self._fitted, self._examined = fitted, data.samples.isin(new.samples)

    def reads(self) -> Reads:
        return self._once("reads", self._censored_reads) if self.selection.censored else super().reads()

    def miscall_rate(self) -> float:
        return self._fitted.miscall_rate()

    def _grid_size(self, rows: int) -> int:
        return self._fitted._grid_size(rows)

    def _censored_reads(self) -> Reads:
        """A few mutations cannot tell a sample's usual depth, so the fitted ones are counted with them."""
        old, new = self._fitted.data, self.data
        both = Counts(np.r_[old.alt, new.alt], np.r_[old.depth, new.depth])
        parts = (part[len(old.ids) :] for part in Reads.of(both, self.selection.threshold))
        # Nothing can have gone uncalled in a sample that the new data lack.
        return Reads(*(part * self._examined for part in parts))


def _with_new_genotypes(fitted: CountsModel, data: Counts) -> CountsSelection:
    """A fit that met no gain, or no lost allele, has decided nothing about it. There the settings decide."""
    selection = fitted.selection
    if selection.purity is None:
        return selection
    before, now = (propose(each, fitted.settings) for each in (fitted.data, data))
    return replace(
        selection,
        multiplicity=(now if before.multiplicity == "one" else selection).multiplicity,
        allele_loss=(selection if before.allele_loss else now).allele_loss,
    )


class Conjugate:
    """Binomial reads, with a Beta(shape, 1) prior on each VAF."""

    def __init__(self, model: CountsModel) -> None:
        alt, depth, shape = model.reads().alt, model.reads().depth, model.selection.prior.shape
        self.backgrounds = model.backgrounds()
        self._reads = np.r_[alt.T, (depth - alt).T]
        self._alone = (betaln(shape + alt, 1 + depth - alt) - betaln(shape, 1)).sum(axis=1)

    def in_clusters(self, positions: np.ndarray) -> np.ndarray:
        vafs = positions[:, 0].clip(LEAST_VAF, 1 - LEAST_VAF)
        return np.log(np.c_[vafs, 1 - vafs]) @ self._reads

    def alone(self, draw: int) -> np.ndarray:
        return self._alone


class OnGrid:
    """The tables that a chain would sample from, with each mutation's genotypes summed out."""

    def __init__(self, model: CountsModel) -> None:
        self.backgrounds, self._genotypes = model.backgrounds(), model.genotypes()
        self._tables = tables = model.tables()
        # Reading a column is slow, and most draws put a cluster at the same few points of the grid.
        by_sample = np.split(tables.table, tables.sample_starts[1:-1])
        self._column = cache(lambda sample, point: by_sample[sample][:, point].copy())
        self._rows_of_genotype = csr_array(
            (np.ones(len(tables.entry_rows)), tables.entry_rows, tables.entry_starts),
            shape=(len(tables.log_weights), len(tables.table)),
        )

    def in_clusters(self, positions: np.ndarray) -> np.ndarray:
        tables = self._tables
        points = np.searchsorted(tables.grid.edges[1:-1], positions[:, 0], side="right").tolist()
        by_row = np.array([np.concatenate([*starmap(self._column, enumerate(each))]) for each in points]).T
        by_genotype = self._rows_of_genotype @ by_row + tables.log_weights[:, None]
        return self._genotypes.by_item(by_genotype).T + tables.log_scales

    def alone(self, draw: int) -> np.ndarray:
        return self._tables.log_marginals_alone + self._tables.log_scales
