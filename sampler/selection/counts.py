"""The likelihood for read counts, and the prior on positions."""

from dataclasses import replace

import numpy as np

from sampler.data import Counts
from sampler.models.counts.model import CountsModel, CountsSelection
from sampler.selection.dispersion import EMPTY_VAF, choose_precision
from sampler.selection.pilot import Progress
from sampler.settings import Settings

SPARSE_SHARE = 1 / 3
"""The prior on positions is sparse if more than this share of the entries have a VAF below `EMPTY_VAF`."""
CHARGED_SAMPLES = 15
"""The sparse prior charges a cluster no more for its absences than the uniform does in this many samples."""


def propose(data: Counts, settings: Settings) -> CountsSelection:
    published = settings.algorithm == "published"
    empty = float((data.alt < EMPTY_VAF * data.depth).sum() / np.count_nonzero(data.depth))
    sparse = settings.position_prior == "sparse" or (
        settings.position_prior == "auto" and empty > SPARSE_SHARE
    )
    given = not (published or isinstance(settings.overdispersion, str))
    return CountsSelection(
        made_under=CountsSelection.settings_of(settings),
        pending=settings.overdispersion == "auto" and not published,
        empty_share=empty,
        prior_shape=min(0.5, CHARGED_SAMPLES / data.shape[1]) if sparse and not published else 1.0,
        precision=float(settings.overdispersion) if given else None,
    )


def select(model: CountsModel, progress: Progress) -> CountsSelection:
    precision, reason = choose_precision(model, progress)
    return replace(model.selection, pending=False, precision=precision, reason=reason)
