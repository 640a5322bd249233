"""The table of `Result.predict`, as a file and in a sentence."""

from typing import TYPE_CHECKING

import pandas as pd

from sampler.data import Counts, Data
from sampler.formats.text.choices import counted, listed
from sampler.formats.write.rounding import PROBABILITY_DECIMALS
from sampler.formats.write.tsv import to_tsv
from sampler.models.model import Quantity

if TYPE_CHECKING:
    from sampler.result import Result

FILE_NAME = "placements.tsv"


def text(table: pd.DataFrame) -> str:
    return to_tsv(table.round(PROBABILITY_DECIMALS))


def cautions(result: Result, new: Data) -> list[str]:
    """What a user might not expect of placing these items in this fit."""
    notes = []
    if result.snapshot.status != "finished":
        notes.append("The run has not finished, so its clusters may yet change.")
    if len(absent := result.data.samples.difference(new.samples, sort=False)):
        notes.append(f"Missing from the new items, and so not used: {listed(absent)}.")
    if isinstance(new, Counts) and new.copy_number and result.snapshot.model.quantity is Quantity.VAF:
        notes.append("The fit is of VAFs, so the new mutations' copy number and purity are not used.")
    return notes


def sentence(table: pd.DataFrame) -> str:
    placed = table[table["probability"].notna()]
    counts = placed["note"].replace("", "fitted clusters").value_counts()
    return f"Placed {counted(len(placed), 'item')}: {', '.join(f'{k} {n:,}' for k, n in counts.items())}."
