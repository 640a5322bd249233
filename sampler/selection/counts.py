"""The part of the model for read counts that needs no pilot chain."""

import math

import numpy as np

from sampler.data import Counts
from sampler.models.backgrounds import OF_COUNTS, Background
from sampler.models.counts.alleles import UNKNOWN_MINOR
from sampler.models.counts.selection import CountsSelection
from sampler.models.counts.tables import PositionPrior
from sampler.selection import calling
from sampler.settings import Settings

EMPTY_VAF = 0.02
"""Below this VAF, a mutation is taken to be absent from a sample."""
SPARSE_SHARE = 1 / 3
"""The prior on VAFs is sparse if mutations are absent from more than this share of the entries."""
CHARGED_SAMPLES = 15
"""The sparse prior charges a cluster no more for its absences than the uniform does in this many samples."""
TAIL_LIMIT = 0.5
"""A neutral tail reaches this share of the trunk's position: its oldest mutations are in half the cells."""


def propose(data: Counts, settings: Settings) -> CountsSelection:
    """What the settings fix and the file shows. Whatever is left to the evidence is off so far."""
    made_under = CountsSelection.settings_of(settings)
    if settings.algorithm == "published":
        return CountsSelection(made_under=made_under)
    fractions = data.copy_number is not None and settings.copy_number != "off"
    wanted = (
        calling.lists_calls_alone(data) if settings.uncalled == "auto" else settings.uncalled == "censored"
    )
    censored = wanted and not data.depth.all()
    backgrounds = tuple(kind for kind in OF_COUNTS if getattr(settings, kind.setting) == "on")
    undecided = [settings.overdispersion, *(getattr(settings, kind.setting) for kind in OF_COUNTS)]
    if fractions:
        undecided += [settings.purity_check, settings.multiplicity]
    multiplicity = "clonal" if settings.multiplicity == "auto" else settings.multiplicity
    gains = fractions and data.copy_number is not None and (data.copy_number.major >= 1.5).any()
    return CountsSelection(
        made_under=made_under,
        pending="auto" in undecided or Background.TAIL in backgrounds,
        prior=_prior(data, settings, fractions, censored),
        precision=None if isinstance(settings.overdispersion, str) else float(settings.overdispersion),
        purity=tuple(1.0 if math.isnan(each) else float(each) for each in data.purity) if fractions else None,
        multiplicity=multiplicity if gains else "one",
        allele_loss=fractions and settings.allele_loss == "auto" and _has_private_loss(data),
        threshold=calling.threshold(data, censored),
        censored=bool(censored),
        backgrounds=backgrounds,
        tail_limits=(TAIL_LIMIT if fractions else TAIL_LIMIT / 2,) * data.shape[1],
    )


def _has_private_loss(data: Counts) -> bool:
    """Whether any locus has lost an allele in one sample and kept it in another."""
    assert data.copy_number
    minor, listed = data.copy_number.minor, data.depth > 0
    one_allele = (minor < 0.5) & (minor != UNKNOWN_MINOR)
    return bool((one_allele.any(axis=1) & (listed & ~one_allele).any(axis=1)).any())


def _prior(data: Counts, settings: Settings, fractions: bool, censored: bool) -> PositionPrior:
    known = data.depth.size if censored else np.count_nonzero(data.depth)
    present = np.count_nonzero((data.alt >= EMPTY_VAF * data.depth) & (data.depth > 0))
    empty, kind = 1 - present / known, settings.position_prior
    if kind == "auto":
        kind = "spiked" if fractions else "sparse" if empty > SPARSE_SHARE else "uniform"
    if kind == "spiked":
        absent = float(np.clip(empty, SPARSE_SHARE, 0.99))
        return PositionPrior(absent=absent, clonal=(1 - absent) / 3)
    return PositionPrior(shape=min(0.5, CHARGED_SAMPLES / data.shape[1]) if kind == "sparse" else 1.0)
