"""The clusters against known labels, as files."""

import pandas as pd

from sampler.formats.write.rounding import PROBABILITY_DECIMALS, to_figures
from sampler.formats.write.tsv import to_tsv
from sampler.posterior.groups import Association

FILE_NAMES = ("groups.tsv", "fisher.tsv")


def texts(associations: dict[str, Association]) -> dict[str, str]:
    """The files of `FILE_NAMES`, from the association of each kind of label."""
    shares = [
        (name, *group_and_cluster, items, share)
        for name, found in associations.items()
        for (group_and_cluster, items), share in zip(
            found.counts.stack().items(), found.shares.stack(), strict=True
        )
    ]
    tests = [
        (name, found.counts.to_numpy().sum(), found.p, found.floor, found.resamples)
        for name, found in associations.items()
    ]
    tables = (
        pd.DataFrame(shares, columns=["label", "group", "cluster", "items", "share"]).round(
            PROBABILITY_DECIMALS
        ),
        pd.DataFrame(tests, columns=["label", "items", "p", "floor", "resamples"]).assign(
            p=lambda table: to_figures(table["p"], 3), floor=lambda table: to_figures(table["floor"], 3)
        ),
    )
    return dict(zip(FILE_NAMES, map(to_tsv, tables), strict=True))
