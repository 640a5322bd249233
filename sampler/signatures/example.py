"""A simulated expression study, drawn from the model behind the transform."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from sampler.signatures.vsn import Calibration

CONTROL = "healthy"
RESPONSES = {CONTROL: (0, 0), "disease A": (3, 0), "disease B": (0, 3), "disease C": (3, -2.5)}
"""How far each group moves each signature, in standard deviations of the noise."""
SIZES = {"interferon": 40, "exhaustion": 12}
NOISE = 0.2


class Study(NamedTuple):
    expression: pd.DataFrame
    signatures: dict[str, list[str]]
    groups: pd.Series
    calibration: Calibration


def simulate(seed: int = 1, *, genes: int = 3_000, samples: int = 80) -> Study:
    """Raw intensities of controls and three diseases. A quarter of the patients resemble the controls.

    Each signature also lists one gene that the matrix lacks, as published lists do.
    """
    rng = np.random.default_rng(seed)
    names = [f"gene{k:05}" for k in range(1, genes + 1)]
    groups = pd.Series(np.resize(list(RESPONSES), samples), [f"S{i:03}" for i in range(1, samples + 1)])
    active = rng.random((samples, 1)) > 0.25
    activity = rng.normal(np.array([RESPONSES[group] for group in groups]) * active, 0.35)
    h = rng.gamma(2, 1.1, (genes, 1)).clip(max=9) + rng.normal(0, NOISE, (genes, samples))
    signatures, first = {}, 0
    for (name, size), level in zip(SIZES.items(), activity.T, strict=True):
        h[first : first + size] += NOISE * rng.uniform(0.3, 1.7, (size, 1)) * level
        signatures[name], first = [*names[first : first + size], f"{name}-unprobed"], first + size
    truth = Calibration(rng.normal(-1.5, 0.3, samples), rng.lognormal(np.log(0.02), 0.25, samples))
    expression = pd.DataFrame((np.sinh(h) - truth.offsets) / truth.factors, names, groups.index)
    return Study(expression, signatures, groups.rename("group"), truth)
