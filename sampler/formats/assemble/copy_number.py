"""From whatever the input says of copy number, purity and sex, to what the likelihood needs."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from sampler.data import COPY_NUMBER_BOUNDS, CopyNumber
from sampler.errors import InputError
from sampler.formats.assemble import genome
from sampler.formats.assemble.grid import Matrices
from sampler.formats.layouts.records import COPY_NUMBER
from sampler.formats.text.choices import SEXES, Choices, counted, listed
from sampler.models.counts.alleles import UNKNOWN_MINOR

NO_SEX = "on X or Y, and the sex was not given"
NO_Y = "on Y, and the sex was given as female"
NO_COPIES = "major copy number 0 wherever it has reads"


class ResolvedCopyNumber(NamedTuple):
    copy_number: CopyNumber | None
    """N x M fields. They are NaN for an unknown purity, and where an entry without reads has no value."""
    haploid: np.ndarray
    """N: whether normal cells have one copy of the locus."""
    chromosomes: np.ndarray
    unusable: np.ndarray | None
    """N x M: entries where no copy is left to carry the mutation."""
    reasons: dict[str, np.ndarray]
    """The items to leave out."""
    notes: list[str]


def resolve(matrices: Matrices, measured: np.ndarray, choices: Choices) -> ResolvedCopyNumber:
    if choices.sex not in (None, *SEXES):
        raise InputError(f"Sex must be female or male, not {choices.sex!r}.")
    places = genome.loci(matrices.items)
    chromosomes = places["chromosome"].to_numpy()
    on_x, on_y = chromosomes == "X", chromosomes == "Y"
    notes: list[str] = []
    given = _given(matrices, places, choices, notes)
    haploid = on_y | (on_x & (choices.sex == "male"))
    if choices.sex and not places["chromosome"].any():
        notes.append("The sex changes nothing, since no chromosomes are given.")
    if not given:
        if choices.sex == "male" and haploid.any():
            notes.append("Cells have one copy of X and of Y, so a clone's VAF is twice as high there.")
        return ResolvedCopyNumber(None, haploid, chromosomes, None, _by_sex(on_x, on_y, choices.sex), notes)

    absent = np.broadcast_to(np.nan, measured.shape)
    major, minor, total, normal, purity, error_rate, w = (given.get(name, absent) for name in COPY_NUMBER)
    major = np.where(np.isnan(major), total - minor, major)
    minor = np.where(np.isnan(minor), total - major, minor)
    major, minor = np.maximum(major, minor), np.minimum(major, minor)
    if (from_total := np.isnan(major) & ~np.isnan(total)).any():
        which = "" if (from_total | np.isnan(major)).all() else " in places"
        notes.append(f"Only total copy number is given{which}: a mutation there may be on every copy.")
        major = np.where(from_total, total, major)
        may_have_both = (total >= 1.5) & ~haploid[:, None]
        minor = np.where(from_total, np.where(may_have_both, UNKNOWN_MINOR, 0), minor)
    # A read shows the variant with probability w: as if 1 copy in 1 / w carried it, in every cell.
    copies = 1 / np.where(w == 0, 1, w)
    major = np.where(np.isnan(w), major, np.sign(w))
    minor, normal = np.where(np.isnan(w), minor, copies - 1), np.where(np.isnan(w), normal, copies)

    unknown = np.isnan(major) & measured
    lacking = unknown.any(axis=1)
    reasons = _by_sex(on_x & lacking, on_y & lacking, choices.sex)
    used = measured & ~np.any([np.zeros_like(lacking), *reasons.values()], axis=0)[:, None]
    if given.keys() & {"major", "minor", "total", "var_read_prob"} and (count := (unknown & used).sum()):
        entries = counted(count, "entry", "entries")
        notes.append(f"No copy number is given for {entries}: it is taken to be normal there.")
    if choices.sex == "male" and (np.isnan(normal) & used)[haploid].any():
        notes.append("Normal cells have one copy of X and of Y.")
    if choices.sex is None and (np.isnan(normal) & used & (purity != 1))[on_x].any():
        notes.append("Normal cells are taken to have two copies of X. Give the sex if it is male.")
    if "var_read_prob" in given:
        purity = np.where(np.isnan(w) & ~np.isnan(purity), purity, 1)
    if (without := matrices.samples[(np.isnan(purity) & used).any(axis=0)]).size:
        which = "" if len(without) == len(matrices.samples) else f" for {listed(without)}"
        notes.append(f"No purity is given{which}: it is left for the model to estimate from the reads.")

    # Entries without reads get no defaults, so that Counts fills them in from the entries that have some.
    normal = np.where(np.isnan(normal) & measured, np.where(haploid, 1, 2)[:, None], normal)
    minor, major = np.where(unknown, np.maximum(normal - 1, 0), minor), np.where(unknown, 1, major)
    error_rate = np.where(np.isnan(error_rate) & measured, CopyNumber().error_rate, error_rate)
    unusable = (minor >= 0) & (major >= 0) & (major < COPY_NUMBER_BOUNDS["major"][0]) & used
    reasons[NO_COPIES] = unusable.any(axis=1) & (unusable == used).all(axis=1)
    if count := unusable[~reasons[NO_COPIES]].sum():
        notes.append(
            f"Major copy number is 0 in {counted(count, 'entry', 'entries')}, whose reads are not used."
        )
    copy_number = CopyNumber(major, minor, normal, purity, error_rate)
    return ResolvedCopyNumber(copy_number, haploid, chromosomes, unusable, reasons, notes)


def _by_sex(on_x: np.ndarray, on_y: np.ndarray, sex: str | None) -> dict[str, np.ndarray]:
    return {NO_SEX: on_x | on_y} if sex is None else {NO_Y: on_y} if sex == "female" else {}


def _given(
    matrices: Matrices, places: pd.DataFrame, choices: Choices, notes: list[str]
) -> dict[str, np.ndarray]:
    """The table's own fields, with segments and a chosen purity in their place."""
    given = {name: matrices.fields[name] for name in COPY_NUMBER if name in matrices.fields}
    given = {name: field for name, field in given.items() if not np.isnan(field).all()}
    if "var_read_prob" in given and (bad := abs(given["var_read_prob"] - 0.5) > 0.5).any():
        name = matrices.items.index[np.argwhere(bad)[0, 0]]
        raise InputError(
            f"{matrices.records.source}, row {name!r}: var_read_prob must be from 0 to 1. Correct it."
        )
    if "var_read_prob" in given and (matrices.records.segments or choices.purity is not None):
        raise InputError(
            f"{matrices.records.source} has var_read_prob, which stands for copy number and purity. "
            "Leave out the segments and the purity."
        )

    def field(name: str) -> np.ndarray:
        return given.setdefault(name, np.full((len(places), len(matrices.samples)), np.nan))

    sources = []
    for j, sample in enumerate(matrices.samples):
        if segments := [each for each in matrices.records.segments if each.sample == sample]:
            if places["position"].isna().all():
                raise InputError(
                    f"{matrices.records.source} does not say where its mutations are, so "
                    f"{segments[0].source} cannot be used. Add columns named chromosome and position."
                )
            for name, values in genome.from_segments(segments, places).items():
                field(name)[:, j] = values
            sources.append(f"{segments[0].source} for {sample}")
    if sources:
        notes.append(f"Copy number comes from {listed(sources, 4)}.")
    if choices.purity is not None:
        chosen = genome.purities(choices.purity, list(matrices.samples), matrices.available)
        given["purity"] = np.where(np.isnan(chosen), field("purity"), chosen)
        pairs = [
            f"{name} {value:g}" for name, value in zip(matrices.samples, chosen, strict=True) if value > 0
        ]
        notes.append(f"Purity: {listed(pairs)}.")
    if "purity" in given:
        # Purity belongs to the sample, even if only one of its rows gives it.
        given["purity"] = pd.DataFrame(given["purity"]).ffill().bfill().to_numpy()
    return given
