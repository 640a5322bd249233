"""Whose samples they are, and which of them to cluster. Two people's mutations share no clones."""

import re
import unicodedata
from dataclasses import replace

import numpy as np
import pandas as pd

from sampler.data import Data
from sampler.errors import InputError
from sampler.formats.assemble import size
from sampler.formats.layouts.records import Records
from sampler.formats.text.choices import Ambiguous, Choices, listed, picked

PREFIX = re.compile(r"TCGA-\w+-\w+|[^\W\d_]*[-_]?\d+|[^\W_]+|.*", re.DOTALL)
"""The part of a sample's name that may be its patient's: V402 of V402_P_1, PD45567 of PD45567b."""
RARELY = 0.05
"""Samples with a smaller share of their mutations in common are not taken for one person's."""
PATIENT = "Patient: "
"""How the note that names the patient begins."""


def with_patients(records: Records) -> Records:
    """Where no column names the patients, the samples' names do if their groups rarely share a mutation."""
    if "patient" in records.frame or (measured := _measured(records)) is None:
        return records
    prefixes = {
        name: PREFIX.findall(name)[0] for name in records.samples if name not in records.matched_normals
    }
    if not 1 < len(set(prefixes.values())) < len(prefixes):
        return records
    patient = records.of_samples(prefixes)
    if not _rarely_shared(records.codes("item")[0][measured], patient[measured]):
        return records
    return replace(records, frame=records.frame.assign(patient=patient), guessed_patients=True)


def of_patient(records: Records, patient: str | None) -> Records:
    if patient is None:
        return records
    if not records.patients:
        raise InputError(f"No patients are named in {records.source}. Name the samples instead (--samples).")
    if str(patient) not in records.patients:
        raise Ambiguous(f"There is no patient {patient!r} in {records.source}.", "patient", records.patients)
    return records.where((records.frame["patient"] == str(patient)).to_numpy())


def of_samples(records: Records, choices: Choices) -> tuple[Records, list[str]]:
    """The chosen samples, or all but the matched normals. They must be one person's."""
    available = records.samples
    chosen = picked(choices.samples, available, "samples", records.source)
    samples = chosen or [name for name in available if name not in records.matched_normals]
    kept = set(samples)
    if dropped := [name for name in available if name not in kept]:
        codes, names = records.codes("sample")
        why = "Samples not chosen" if chosen else "The matched normal is not clustered"
        records = records.where(names.isin(samples)[codes]).noting(f"{why}: {listed(dropped)}.")
    _refuse_misspelt(records)
    patients = records.patients
    if len(patients) > 1 and not (chosen and records.guessed_patients):
        problem = (
            f"{records.source} holds {len(patients):,} patients, whose mutations must be clustered apart."
        )
        if records.guessed_patients:
            problem += " Its samples' names and mutations say so; if they are one person's, name the samples."
        raise Ambiguous(problem, "patient", patients)
    if not chosen and choices.patient is None:
        _refuse_unrelated_samples(records)
    return (records.noting(f"{PATIENT}{patients[0]}.") if len(patients) == 1 else records), samples


def patient_of(data: Data) -> str | None:
    """Whose data they are, if the files said. The notes have it, so a saved run has it too."""
    return next((note[len(PATIENT) : -1] for note in data.notes if note.startswith(PATIENT)), None)


def _refuse_misspelt(records: Records) -> None:
    """Two names that look alike and share no item are one sample, typed in two ways."""
    seen: dict[str, str] = {}
    for name in records.samples:
        twin = seen.setdefault(unicodedata.normalize("NFKC", name).casefold().rstrip(".,;"), name)
        if twin != name:
            first, second = (records.frame.xs(each, level=1).index for each in (twin, name))
            if first.intersection(second).empty:
                raise InputError(
                    f"{records.source} has both {twin!r} and {name!r}. Spell the sample in one way."
                )


def _measured(records: Records) -> np.ndarray | None:
    """Which records have reads. None if nearly all the entries do, since a cohort leaves most empty."""
    if not records.are_counts:
        return None
    codes, samples = records.codes("sample")
    tumours = ~samples.isin(records.matched_normals)
    measured = (records.frame["depth"].to_numpy() > 0) & tumours[codes]
    full = len(records.codes("item")[1]) * tumours.sum()
    return measured if 0 < measured.sum() < 0.9 * full else None


def _rarely_shared(items: np.ndarray, groups: np.ndarray) -> bool:
    """Whether few mutations are measured in two groups. Hotspots and artefacts recur as a cohort grows."""
    pairs = pd.DataFrame({"item": items, "group": groups}).drop_duplicates()
    limit = RARELY * min(pairs["group"].nunique() - 1, 6)
    return bool((pairs["item"].value_counts() > 1).mean() < limit)


def _count_unrelated_groups(items: np.ndarray, samples: np.ndarray) -> int:
    """The number of groups of samples that have next to no mutations in common."""
    from scipy import sparse

    present = sparse.csr_array((np.ones(len(items)), (items, samples))).sign()
    shared = (present.T @ present).tocoo()
    sizes = shared.diagonal()
    shared.data *= shared.data >= RARELY * np.minimum(sizes[shared.row], sizes[shared.col])
    shared.eliminate_zeros()
    return len(set(sparse.csgraph.connected_components(shared)[1][sizes > 0]))


def _refuse_unrelated_samples(records: Records) -> None:
    if (measured := _measured(records)) is None:
        return
    (items, ids), (samples, names) = records.codes("item"), records.codes("sample")
    unrelated = _rarely_shared(items[measured], samples[measured])
    if not unrelated:
        size.check(records, len(ids), len(names))  # Comparing every pair of samples takes memory too.
        unrelated = _count_unrelated_groups(items[measured], samples[measured]) > 1
    if unrelated:
        raise Ambiguous(
            f"Some samples of {records.source} have almost no measured mutations in common, as in a cohort. "
            "Name one person's samples, or count every mutation's reads in every sample.",
            "samples",
            records.samples,
        )
