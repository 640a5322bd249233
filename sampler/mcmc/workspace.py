"""From a model to the compiled algorithm that samples it, with one chain's working arrays."""

import numpy as np

from sampler.mcmc.algorithms import Algorithm, Common, Fast, LatentGibbs, StickBreaking
from sampler.mcmc.moves.split_merge import Proposals
from sampler.mcmc.partition import Backgrounds, Partition
from sampler.models.concentration import Concentration
from sampler.models.counts.model import CountsModel
from sampler.models.counts.tabulated import Tabulated
from sampler.models.gaussian.correlated import Correlated
from sampler.models.gaussian.hyperprior import Hyperprior
from sampler.models.gaussian.model import GaussianModel
from sampler.models.gaussian.noisy import Noisy
from sampler.models.gaussian.normal import Normal
from sampler.models.gaussian.student import Student
from sampler.models.model import Model
from sampler.numerics.lanes import aligned


def workspace(model: Model) -> Algorithm:
    assert not model.selection.pending, "selection comes before sampling"
    settings, items = model.settings, len(model.data.ids)
    slots = settings.max_clusters
    log_scales = model.tables().log_scales if isinstance(model, CountsModel) and model.on_grid else 0.0
    hyperprior = model.hyperprior() if isinstance(model, GaussianModel) else Hyperprior.of((1, 1, 1))
    common = Common(
        partition=Partition.empty(items, slots, Backgrounds.of(model.backgrounds(), log_scales)),
        prior=Concentration(items, settings.alpha_shape, settings.alpha_rate, slots).weights,
        proposals=proposals(model),
        log_alpha=np.zeros(1),
        hyperparameters=hyperprior.values,
        first_hyperparameters=hyperprior.values.copy(),
        learnt=hyperprior.directions.any(axis=0),
        log_new_cluster=np.full(slots + 1, -np.inf),
    )
    if isinstance(model, CountsModel):
        return _for_counts(model, common)
    assert isinstance(model, GaussianModel)
    return _for_measurements(model, hyperprior, common)


def proposals(model: Model) -> Proposals:
    """How many splits and merges an iteration proposes."""
    published, items = model.settings.algorithm == "published", len(model.data.ids)
    if published:
        splits, merges = 1, 0
    elif isinstance(model, CountsModel):
        # A split costs a pass over a cluster. Most merges cost one marginal, which is dearer on a grid.
        splits, merges = 2, 4 + (min(items // 100, 36) if model.on_grid else min(items // 20, 196))
    else:
        # Gaussian clusters overlap, so a merge is seldom refused without a pass over them.
        splits, merges = 3, 9
    number = splits + merges if model.settings.split_merge else 0
    return Proposals(number, splits / (splits + merges), published)


def _for_counts(model: CountsModel, common: Common) -> Algorithm:
    slots = model.settings.max_clusters
    if model.on_grid:
        return Fast(Tabulated.build(model.tables(), slots), common)
    binomial = model.binomial().for_a_chain(slots)
    if model.settings.algorithm == "fast":
        return Fast(binomial, common)
    return StickBreaking(binomial, common, aligned(slots, fill=-np.inf), np.zeros(slots))


def _for_measurements(model: GaussianModel, prior: Hyperprior, common: Common) -> Algorithm:
    settings = model.settings
    if model.selection.correlated:
        return Fast(Correlated.build(model.values, model.variances, settings.max_clusters, prior), common)
    latent = Normal.build(model.values, model.variances, settings.max_clusters, prior)
    if settings.algorithm == "fast":
        return Fast(Noisy.build(latent), common)
    return LatentGibbs(Student.build(latent), common)
