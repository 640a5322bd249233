"""From the record of a run in format 1, which release 0.1.0 wrote, to a record in format 2.

On VAFs and on measurements, that release's likelihood is the present one with the later extensions off, so
such a run goes on as it was. Its likelihood for cell fractions is gone. Such a run is given the nearest
selection, which serves to summarise its draws, and is marked as outdated so that it is not sampled.
"""

from typing import Any

import numpy as np

from sampler.data import Counts
from sampler.formats.saved import data as saved_data

LATER_EXTENSIONS_OFF = {"uncalled": "unmeasured", "tail": "off", "germline": "off", "noise": "off"}
"""The other extensions concern cell fractions alone."""
LATER_GAUSSIAN_EXTENSIONS_OFF = {"learn_priors": "off", "covariance": "diagonal", "outliers": "off"}


def upgrade(record: dict[str, Any]) -> dict[str, Any]:
    settings, learnt, data = record["settings"], record["learnt"], _without_placeholders(record["data"])
    gaussian = settings["model"] == "gaussian"
    fractions = not gaussian and settings["algorithm"] != "published" and bool(data["copy_number"])
    selection = _gaussian_selection(learnt) if gaussian else _counts_selection(learnt)
    if fractions:
        selection |= _for_cell_fractions(data)
    added = {} if fractions else LATER_EXTENSIONS_OFF | (LATER_GAUSSIAN_EXTENSIONS_OFF if gaussian else {})
    return record | {
        "data": data,
        # The run keeps its length even if the default for its data is now another.
        "asked": record["asked"] | added | {"iterations": settings["iterations"]},
        "settings": settings | added,
        "selection": selection,
        "outdated": fractions,
    }


def _without_placeholders(data: dict[str, Any]) -> dict[str, Any]:
    """An entry without reads held a purity of 1 and a diploid copy number, which would now count as given."""
    if not data.get("copy_number"):
        return data
    given = {name: np.where(data["depth"] > 0, field, np.nan) for name, field in data["copy_number"].items()}
    return data | {"copy_number": given}


def _gaussian_selection(learnt: dict[str, Any]) -> dict[str, Any]:
    return {name: learnt[name] for name in ("origin", "unit", "standardised")} | {
        "scale_ratio": learnt["ratio"]
    }


def _counts_selection(learnt: dict[str, Any]) -> dict[str, Any]:
    return {
        "pending": "precision" not in learnt,
        "prior": {"shape": learnt["prior_shape"]},
        "precision": learnt.get("precision"),
    }


def _for_cell_fractions(data: dict[str, Any]) -> dict[str, Any]:
    """Purity was used as it was given, and any mutation could be on several copies."""
    counts = saved_data.from_record(data)
    assert isinstance(counts, Counts)
    return {"purity": np.nan_to_num(counts.purity, nan=1).tolist(), "multiplicity": "any"}
