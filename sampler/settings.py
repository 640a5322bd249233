"""Every setting, declared once. The widgets, the command line and the docs are made from this."""

from typing import TYPE_CHECKING, Any

import param

from sampler.errors import InputError

if TYPE_CHECKING:
    from sampler.data import Data

GAUSSIAN_PRIOR = {"kappa0": 0.5, "alpha0": 2.0, "beta0_scale": 0.2}
"""The DPMUnc paper's values."""
GAUSSIAN_ONLY = (
    *GAUSSIAN_PRIOR,
    "ignore_uncertainty",
    "standardise",
    "learn_priors",
    "covariance",
    "outliers",
)
BINOMIAL_ONLY = (
    *("copy_number", "purity_check", "multiplicity", "allele_loss", "uncalled"),
    *("tail", "germline", "noise", "overdispersion", "position_prior"),
)
"""The extensions of the paper's model for read counts. The published algorithm uses none of them."""
RESTARTING = ("model", "standardise", "copy_number", "purity_check", "algorithm", "chains", "seed")
"""Changing one of these starts the chains afresh."""

ALPHA_PRIORS = {"binomial": (0.01, 0.01), "gaussian": (3.0, 4.0)}
"""Each paper's shape and rate."""


class NumberOrWord(param.Parameter):
    """A number within `bounds`, or one of `objects`."""

    __slots__ = ("bounds", "objects")

    def __init__(self, *, objects: list[str], bounds: tuple[float, float], **options: Any) -> None:
        self.objects, self.bounds = objects, bounds
        super().__init__(**options)

    def _validate_value(self, value: Any, allow_None: bool) -> None:
        number = type(value) in (int, float) and self.bounds[0] <= value <= self.bounds[1]
        if not number and value not in self.objects:
            raise ValueError(value)


class Settings(param.Parameterized):
    """What a run depends on besides its data. None and "auto" are filled in by `resolved`."""

    model: Any = param.Selector(
        default="auto",
        objects=["auto", "binomial", "gaussian"],
        label="Model",
        doc="Binomial for read counts, Gaussian for measurements. Gaussian also takes counts, as VAFs.",
    )
    alpha_shape: Any = param.Number(
        default=None,
        bounds=(1e-3, 1e3),
        softbounds=(0.01, 100),
        label="α prior: shape",
        doc="Larger expects more clusters. Default: 0.01 for binomial, 3 for Gaussian.",
    )
    alpha_rate: Any = param.Number(
        default=None,
        bounds=(1e-3, 1e3),
        softbounds=(0.01, 100),
        label="α prior: rate",
        doc="Larger expects fewer clusters. Default: 0.01 for binomial, 4 for Gaussian.",
    )
    kappa0: Any = param.Number(
        default=None,
        bounds=(1e-4, 1e4),
        softbounds=(0.001, 10),
        label="κ₀",
        doc="Smaller lets clusters sit further from the centre. Default: 0.5, or learnt.",
    )
    alpha0: Any = param.Number(
        default=None,
        bounds=(0.25, 1e3),
        softbounds=(0.5, 100),
        label="α₀",
        doc="Larger makes clusters narrower and more alike. Default: 2, or learnt.",
    )
    beta0_scale: Any = param.Number(
        default=None,
        bounds=(1e-6, 1e3),
        softbounds=(0.001, 10),
        label="β₀ scale",
        doc="Larger expects wider clusters. Default: 0.2, or learnt.",
    )
    ignore_uncertainty = param.Boolean(
        default=False, label="Ignore uncertainty", doc="Treat every value as exact (DPMZeroUnc)."
    )
    standardise: Any = param.Selector(
        default="auto",
        objects=["auto", "always", "never"],
        label="Standardise columns",
        doc="Give each column unit variance. Automatic where their scales differ over five-fold.",
    )
    learn_priors: Any = param.Selector(
        default="auto",
        objects=["auto", "on", "off"],
        label="Learn the priors",
        doc="Sample those of κ₀, α₀ and β₀ that are not set. Automatic where the paper's values fit badly.",
    )
    covariance: Any = param.Selector(
        default="auto",
        objects=["auto", "diagonal", "full"],
        label="Covariance",
        doc="Dimensions are independent within a cluster (diagonal), or correlated (full).",
    )
    outliers: Any = param.Selector(
        default="auto",
        objects=["auto", "on", "off"],
        label="Outliers",
        doc="Keep wild values out of the prior's scale, and their items in a background.",
    )
    copy_number: Any = param.Selector(
        default="auto",
        objects=["auto", "off"],
        label="Copy number",
        doc="Cluster cell fractions where the input has copy number or purity (auto), or always VAFs (off).",
    )
    purity_check: Any = param.Selector(
        default="auto",
        objects=["auto", "off"],
        label="Check purity",
        doc="Replace a purity that is missing or that the reads contradict (auto), or hold it, or 1 (off).",
    )
    multiplicity: Any = param.Selector(
        default="auto",
        objects=["auto", "clonal", "any", "one"],
        label="Multiplicity",
        doc="Which mutations may be on several copies: the clonal ones, any, or none (one).",
    )
    allele_loss: Any = param.Selector(
        default="auto",
        objects=["auto", "off"],
        label="Loss with an allele",
        doc="Let a mutation be gone from a sample that has lost an allele which another sample has.",
    )
    uncalled: Any = param.Selector(
        default="auto",
        objects=["auto", "censored", "unmeasured"],
        label="Missing entries",
        doc="Missing entries had too few variant reads to call (censored), or say nothing (unmeasured).",
    )
    tail: Any = param.Selector(
        default="auto",
        objects=["auto", "on", "off"],
        label="Neutral tail",
        doc="A background of passenger mutations at low frequency in one sample, which are no clone.",
    )
    germline: Any = param.Selector(
        default="auto",
        objects=["auto", "on", "off"],
        label="Germline variants",
        doc="A background of inherited variants, which the normal cells have too.",
    )
    noise: Any = param.Selector(
        default="auto",
        objects=["auto", "on", "off"],
        label="Noise",
        doc="A background of artefacts, at a few percent of the reads in every sample.",
    )
    overdispersion: Any = NumberOrWord(
        default="auto",
        objects=["auto", "none"],
        bounds=(1, 10**7),
        label="Overdispersion",
        doc="Learn it from the reads (auto), use the binomial (none), or give a beta-binomial precision.",
    )
    position_prior: Any = param.Selector(
        default="auto",
        objects=["auto", "uniform", "sparse", "spiked"],
        label="Prior on positions",
        doc="The paper's (uniform), with more mass near zero (sparse), or with mass at 0 and 1 (spiked).",
    )
    max_clusters = param.Integer(
        default=100,
        bounds=(1, 250),
        label="Most clusters, C",
        doc="The number of clusters never exceeds this.",
    )
    iterations: Any = param.Integer(
        default=None,
        bounds=(1, 10**9),
        softbounds=(100, 10**6),
        label="Iterations",
        doc="For each chain, burn-in included. Default: until the answer is precise, up to a cap.",
    )
    burn_in = param.Number(
        default=0.5, bounds=(0, 0.99), label="Burn-in", doc="The fraction of the iterations to discard."
    )
    thin = param.Integer(
        default=None,
        bounds=(1, 10**9),
        label="Thin",
        doc="Keep one draw in this many. Default: as many as fit a fixed budget.",
    )
    chains = param.Integer(
        default=2, bounds=(1, 16), label="Chains", doc="Independent chains, a thread each."
    )
    seed = param.Integer(
        default=1, bounds=(0, 2**32 - 1), label="Seed", doc="The same seed gives the same result."
    )
    algorithm: Any = param.Selector(
        default="fast",
        objects=["fast", "published"],
        label="Algorithm",
        doc="dpscope's sampler, or the paper's with its exact model. They have one posterior where no "
        "extension is used and C is not reached.",
    )
    split_merge = param.Boolean(
        default=True, label="Split-merge moves", doc="Propose to split and merge whole clusters."
    )
    loss: Any = param.Selector(
        default="auto",
        objects=["auto", "credible", "pear", "vi"],
        label="Point estimate",
        doc="The best expected adjusted Rand index (pear), the same without clusters that the posterior "
        "doubts (credible), or the least expected variation of information (vi). Default: credible, but pear "
        "for the published algorithm.",
    )

    _frozen = False
    _filled_in: tuple[str, ...] = ()

    @property
    def unset_priors(self) -> tuple[str, ...]:
        """Those of the Gaussian model's priors that the user has not set, even if `resolved` has filled them
        in."""
        return tuple(
            name for name in GAUSSIAN_PRIOR if getattr(self, name) is None or name in self._filled_in
        )

    @property
    def automatic_length(self) -> bool:
        """Whether the draws decide when to stop. `iterations` is then the length so far."""
        unset = self.iterations is None or "iterations" in self._filled_in
        return unset and self.algorithm == "fast" and not self.thin

    def extended_to(self, iterations: int) -> Settings:
        """A read-only copy with this length, which still counts as automatic if it was."""
        copy = self.replace(iterations=iterations)
        copy._filled_in = self._filled_in
        return copy.frozen()

    def __setattr__(self, name: str, value: Any) -> None:
        if self._frozen and not name.startswith("_"):
            raise AttributeError(f"A run's settings are read-only. Use run.update({name}=...), or replace().")
        super().__setattr__(name, value)

    def frozen(self) -> Settings:
        """A read-only copy, for a run to hold."""
        copy = self.replace()
        copy._frozen = True
        return copy

    def as_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.param if name != "name"}

    def to_repeat(self) -> dict[str, Any]:
        """What a link or a script must state: those that are not at their defaults, and the seed."""
        changed = {name: value for name, value in self.as_dict().items() if value != self.param[name].default}
        return changed | {"seed": self.seed}

    def replace(self, /, **changes: Any) -> Settings:
        """A writable copy with these changes, or an InputError that names the bad one."""
        values = self.as_dict()
        copy = Settings(**values)
        copy._filled_in = tuple(name for name in self._filled_in if name not in changes)
        for name, value in changes.items():
            if name not in values:
                raise InputError(f"There is no setting {name!r}. The settings are: {', '.join(values)}.")
            try:
                setattr(copy, name, value.item() if hasattr(value, "item") else value)
            except ValueError as error:
                raise InputError(f"{name} must be {_allowed(self.param[name])}, not {value!r}.") from error
        return copy

    def resolved(self, data: Data) -> Settings:
        """A read-only copy with every default that depends on the data filled in."""
        counts = hasattr(data, "depth")
        model = self.model if self.model != "auto" else "binomial" if counts else "gaussian"
        if model == "binomial" and not counts:
            raise InputError("The binomial model needs read counts. Use model 'gaussian' for measurements.")
        shape, rate = ALPHA_PRIORS[model]
        default_loss = "pear" if self.algorithm == "published" else "credible"
        copy = self.replace(
            **{name: getattr(self, name) or value for name, value in GAUSSIAN_PRIOR.items()},
            loss=default_loss if self.loss == "auto" else self.loss,
            model=model,
            alpha_shape=self.alpha_shape or shape,
            alpha_rate=self.alpha_rate or rate,
            iterations=self.iterations or _default_iterations(model, data, self.automatic_length),
        )
        copy._filled_in = self.unset_priors + ("iterations",) * self.automatic_length
        return copy.frozen()


def _default_iterations(model: str, data: Data, automatic: bool) -> int:
    """About the same work whatever the size, to one significant figure. Cell fractions cost more.

    For a run of automatic length this is the first checkpoint.
    """
    work, least, most = (4e8, 2_000, 40_000) if model == "gaussian" else (4e8, 2_000, 20_000)
    if model == "binomial" and getattr(data, "copy_number", None):
        work, least, most = 1e8, 2_000, 5_000
    if automatic:
        work, least, most = work / (100 if model == "gaussian" else 10), least // 10, most // 10
    items, samples = data.shape
    return int(float(f"{min(max(work / (items * (samples + 10)), least), most):.0e}"))


def _allowed(parameter: Any) -> str:
    if isinstance(parameter, param.Selector):
        return "one of " + ", ".join(map(repr, parameter.objects))
    if isinstance(parameter, param.Boolean):
        return "True or False"
    kind = "a whole number" if isinstance(parameter, param.Integer) else "a number"
    words = "".join(f"{word!r} or " for word in getattr(parameter, "objects", ()))
    low, high = (f"{bound:,f}".rstrip("0").rstrip(".") for bound in parameter.bounds)
    return f"{words}{kind} from {low} to {high}"
