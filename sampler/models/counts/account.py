"""The extensions that a model for read counts uses, and why, in sentences."""

import math

import numpy as np

from sampler.data import Counts
from sampler.models.counts.selection import CountsSelection

_MULTIPLICITY = {
    "clonal": "A mutation may be on several copies where it is clonal.",
    "any": "A mutation may be on several copies whether or not it is clonal.",
}


def account(data: Counts, selection: CountsSelection) -> list[str]:
    sentences = _purity(data, selection)
    if selection.multiplicity in _MULTIPLICITY:
        sentences.append(_MULTIPLICITY[selection.multiplicity])
    if selection.allele_loss:
        sentences.append("Where one sample has lost an allele, a mutation may have gone with it.")
    if selection.censored:
        reads, vaf = selection.threshold
        sentences.append(
            f"A missing entry is taken to be uncalled: "
            f"it had under {reads} variant reads or a VAF under {vaf:.1%}."
        )
    if selection.backgrounds:
        names = ", ".join(kind.title for kind in selection.backgrounds)
        sentences.append(f"Some mutations belong to no clone. The backgrounds are: {names}.")
    if selection.precision:
        depth = np.median(data.depth[data.depth > 0])
        sentences.append(
            f"Reads are overdispersed. The precision, {selection.precision:,.0f}, allows "
            f"{1 + (depth - 1) / (selection.precision + 1):.1f} times the binomial variance "
            "at a typical depth."
        )
    if selection.prior.absent:
        sentences.append("The prior allows a clone to be in none of a sample's tumour cells, or in all.")
    elif selection.prior.shape < 1:
        sentences.append("The prior on positions is sparse, which suits clones that most samples lack.")
    if selection.pending:
        sentences.append("Pilot chains have yet to choose the rest.")
    return sentences or ["No extension is used, so this is the paper's model."]


def _purity(data: Counts, selection: CountsSelection) -> list[str]:
    if selection.purity is None:
        return ["As set, the model does not use copy number or purity."] if data.copy_number else []
    replaced: list[str] = []
    estimated: list[str] = []
    assumed: list[str] = []
    for sample, given, used in zip(data.samples, data.purity, selection.purity, strict=True):
        if math.isnan(given):
            (assumed if used == 1 else estimated).append(sample if used == 1 else f"{sample} {used:.2f}")
        elif used != given:
            replaced.append(f"{sample} {used:.2f} (given {given:.2f})")
    templates = (
        "The reads contradict the given purity, so the trunk's is used: {}.",
        "Purity is estimated from the trunk: {}.",
        "Purity is taken to be 1, so fractions are of all cells, in: {}.",
    )
    return [
        template.format(", ".join(parts[:8]) + (f" and {len(parts) - 8} more" if len(parts) > 8 else ""))
        for template, parts in zip(templates, (replaced, estimated, assumed), strict=True)
        if parts
    ]
