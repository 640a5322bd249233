"""The examples that the page and the command line offer, and the options that may be typed for them."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from sampler.errors import InputError
from sampler.simulate.generators import (
    Simulated,
    aneuploid_tumour,
    correlated,
    microdissections,
    neutral_tail,
    three_clusters,
    traits,
    tumour,
)


class Limits(NamedTuple):
    kind: type[int] | type[float]
    least: float
    most: float


OPTION_LIMITS = {
    "items": Limits(int, 1, 1_000_000),
    "samples": Limits(int, 1, 1_000),
    "dimensions": Limits(int, 1, 1_000),
    "clones": Limits(int, 1, 250),
    "clusters": Limits(int, 1, 250),
    "depth": Limits(float, 1, 1_000_000),
    "precision": Limits(float, 1, 1_000_000),
    "altered": Limits(float, 0, 1),
    "uncertainty": Limits(float, 0, 1_000_000),
    "noise": Limits(float, 0, 1_000_000),
}
"""What may be typed in a command or an address, so that a slip cannot use up the machine's memory."""
MAX_ENTRIES = 10_000_000
"""The limit on items times samples, for the same reason."""


@dataclass(frozen=True)
class Example:
    title: str
    description: str
    generator: Callable[..., Simulated]
    fixed: tuple[str, ...] = ()
    """The generator's keywords that have no effect on this example."""

    @property
    def defaults(self) -> dict[str, Any]:
        """The options that may be typed, with their defaults, from the generator's signature."""
        keywords = inspect.signature(self.generator).parameters.values()
        return {k.name: k.default for k in keywords if k.name in OPTION_LIMITS and k.name not in self.fixed}

    def parse_options(self, texts: Mapping[str, str]) -> dict[str, Any]:
        """Typed options as keywords of `make`, or an InputError that names the bad one."""
        defaults = self.defaults
        if unknown := [name for name in texts if name not in defaults]:
            raise InputError(
                f"The example has no option {unknown[0]!r}. Its options are: {', '.join(defaults)}."
            )
        options = {name: _parse_option(name, text) for name, text in texts.items()}
        sizes = defaults | options
        entries = sizes["items"] * sizes.get("samples", sizes.get("dimensions", 1))
        if entries > MAX_ENTRIES:
            raise InputError(
                f"The example would have {entries:,} entries (items times samples or dimensions), which is "
                f"above the limit of {MAX_ENTRIES:,}. Ask for fewer."
            )
        return options

    def make(self, seed: int = 1, **options: Any) -> Simulated:
        return self.generator(seed=seed, **options)


def example_named(key: str) -> Example:
    if key not in EXAMPLES:
        raise InputError(f"There is no example {key!r}. The examples are: {', '.join(EXAMPLES)}.")
    return EXAMPLES[key]


def _parse_option(name: str, text: str) -> float:
    kind, least, most = OPTION_LIMITS[name]
    try:
        number = float(text)
    except ValueError:
        number = np.nan
    if not least <= number <= most or kind(number) != number:
        noun = "a whole number" if kind is int else "a number"
        raise InputError(f"{name} must be {noun} from {least:,} to {most:,}, not {text!r}.")
    return kind(number)


_REGIONS = [[1, 1, 1], [0.75, 0.3, 0.1], [0.2, 0.65, 0.85], [0.45, 0, 0], [0, 0.4, 0.1], [0, 0.15, 0.6]]

EXAMPLES = {
    "tumour": Example(
        "Tumour, two samples", "Simulated: 2,000 mutations in six nested clones, at 150x.", tumour
    ),
    "aneuploid-tumour": Example(
        "Tumour with copy number",
        "Simulated: 600 mutations in six clones, in three impure regions, overdispersed at 400x.",
        partial(aneuploid_tumour, fractions=_REGIONS),
        fixed=("samples", "clones"),
    ),
    "neutral-tail": Example(
        "Tumour with a neutral tail",
        "Simulated: 1,500 mutations in two clones and a neutral tail, in one sample at 200x.",
        neutral_tail,
    ),
    "microdissections": Example(
        "Microdissections",
        "Simulated: 2,000 mutations on 12 branches of a clone tree, in 15 cuts at 40x.",
        microdissections,
    ),
    "microdissections-large": Example(
        "Microdissections, large",
        "Simulated: 50,000 mutations on 21 branches of a clone tree, in 15 cuts at 40x.",
        partial(microdissections, items=50_000, clones=21),
    ),
    "three-clusters": Example(
        "Three clusters",
        "Simulated as in the DPMUnc paper: 30 points, each with its own uncertainty.",
        three_clusters,
    ),
    "traits": Example(
        "Traits, 13 dimensions", "Simulated: 60 traits in five groups, some far noisier than others.", traits
    ),
    "correlated": Example(
        "Correlated clusters", "Simulated: 240 points in three long, sloping clusters.", correlated
    ),
}
