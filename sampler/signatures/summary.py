"""Each sample's mean over a gene signature, with its variance (Nicholls, Kirk and Wallace 2024)."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sampler.data import Measurements
from sampler.errors import InputError
from sampler.signatures.scale import intensities
from sampler.signatures.vsn import calibrate

MIN_CONTROLS = 3
NORMAL_MAD = 1.4826
"""Makes the MAD of normal data their standard deviation, as R's `mad` does."""
ABSENT, FLAT, UNMEASURED = "absent", "zero MAD", "too few control values"


@dataclass(frozen=True, eq=False)
class Summary:
    data: Measurements
    """A row for each sample and a column for each signature. Its notes say what was done."""
    groups: pd.Series
    genes: pd.DataFrame
    """The `signature`, `gene` and `status` of every listed gene: "used", or why not."""
    before: pd.DataFrame
    """Each gene's `mean` and `sd` in the values as given."""
    after: pd.DataFrame | None
    """The same after the transform, if there was one."""


def summarise(
    expression: pd.DataFrame,
    signatures: Mapping[str, Iterable[str]],
    groups: pd.Series,
    control: str,
    *,
    transform: bool = True,
    scale: str = "auto",
    notes: Sequence[str] = (),
) -> Summary:
    """`expression` is gene x sample, and `groups` is indexed by sample."""
    expression = expression.set_axis(expression.index.astype(str)).astype(float)
    _check(expression)
    groups = groups.reindex(expression.columns)
    controls = _controls(groups, control)
    listed = [(name, str(gene)) for name, members in signatures.items() for gene in members]
    genes = pd.DataFrame(listed, columns=["signature", "gene"]).drop_duplicates(ignore_index=True)
    wanted = expression.index.isin(genes["gene"])
    if (repeated := expression.index[wanted & expression.index.duplicated()]).size:
        raise InputError(f"The matrix has more than one row for {repeated[0]!r}. Keep one, or average them.")

    stable, transform_note = expression, "The values were used as given, with no transform."
    if transform:
        linear, transform_note = intensities(expression.to_numpy(), scale)
        stable = pd.DataFrame(calibrate(linear)(linear), expression.index, expression.columns)

    reference = stable.loc[wanted, controls]
    scores = stable[wanted].sub(reference.median(axis=1), axis=0).div(_mad(reference), axis=0)
    status = pd.Series("used", reference.index)
    # Calibration makes tied values differ slightly, so the MAD is also checked on the values as given.
    status[(_mad(expression.loc[wanted, controls]) == 0) | (_mad(reference) == 0)] = FLAT
    status[reference.count(axis=1) < MIN_CONTROLS] = UNMEASURED
    genes["status"] = status.reindex(genes["gene"], fill_value=ABSENT).to_numpy()

    used = genes[genes["status"] == "used"].groupby("signature", sort=False)["gene"]
    members = {name: scores.loc[names] for name, names in used if len(names) > 1}
    if not members:
        raise InputError(
            f"No signature has two usable genes. {' '.join(_report(genes)[:3])} "
            f"The matrix names its genes like {expression.index[0]!r}: check that the lists do too."
        )
    variances = pd.DataFrame({name: z.var() / z.count() for name, z in members.items()})
    values = pd.DataFrame({name: z.mean() for name, z in members.items()}).where(variances.notna())
    notes = [*notes, transform_note]
    notes.append(f"Genes were scaled by the {controls.sum():,} controls in group {control}.")
    data = Measurements(values, variances, notes=[*notes, *_report(genes)])
    after = _mean_sd(stable) if transform else None
    return Summary(data, groups.set_axis(data.ids), genes, _mean_sd(expression), after)


def trend(genes: pd.DataFrame, bins: int = 20) -> pd.DataFrame:
    """The median `sd` of genes of similar `mean`, at the middle `rank` of each bin, from 0 to 1."""
    ranked = genes.assign(rank=genes["mean"].rank(method="first", pct=True))
    return ranked.groupby(np.ceil(ranked["rank"] * bins)).median()


def _check(expression: pd.DataFrame) -> None:
    if (empty := expression.columns[expression.count() == 0]).size:
        raise InputError(f"Sample {empty[0]!r} has no values. Remove it.")
    for row, column in np.argwhere(np.isinf(expression.to_numpy()))[:1]:
        raise InputError(
            f"Gene {expression.index[row]!r}, sample {expression.columns[column]!r}: the value is infinite. "
            "Leave it empty, or give the values before the log."
        )


def _controls(groups: pd.Series, control: str) -> np.ndarray:
    names, control = groups.astype(str), str(control)
    controls = (names == control).to_numpy()
    if (misspelt := names[(names.str.casefold() == control.casefold()) & ~controls]).size:
        raise InputError(
            f"Sample {misspelt.index[0]!r} is in group {misspelt.iloc[0]!r}, but the control group is "
            f"{control!r}. Spell them alike."
        )
    if controls.sum() < MIN_CONTROLS:
        sizes = ", ".join(f"{name} ({size:,})" for name, size in names.value_counts().iloc[:10].items())
        raise InputError(
            f"The control group needs at least {MIN_CONTROLS} samples, and {control!r} has {controls.sum()}. "
            f"The groups are: {sizes or 'none'}."
        )
    return controls


def _mad(values: pd.DataFrame) -> pd.Series:
    return NORMAL_MAD * values.sub(values.median(axis=1), axis=0).abs().median(axis=1)


def _mean_sd(values: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame({"mean": values.mean(axis=1), "sd": values.std(axis=1)}).dropna()


def _report(genes: pd.DataFrame) -> list[str]:
    """A sentence for each signature."""
    sentences = []
    for name, listed in genes.groupby("signature", sort=False):
        lost = listed[listed["status"] != "used"]
        parts = [f"{name}: {len(listed) - len(lost):,} of {len(listed):,} genes are usable"]
        for reason, names in lost.groupby("status")["gene"]:
            more = ", …" if len(names) > 5 else ""
            parts.append(f"{reason}: {', '.join(names.iloc[:5])}{more}")
        if len(listed) - len(lost) < 2:
            parts.append("it is left out, since a variance needs two")
        sentences.append("; ".join(parts) + ".")
    return sentences
