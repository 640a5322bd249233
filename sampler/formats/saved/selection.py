"""The selection of a saved run. It is written and read by the annotations of its fields.

So a new field needs only a default, which earlier files get, and a check below if not every value is safe.
"""

from dataclasses import fields
from enum import Enum
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints

import numpy as np

from sampler.data import MAX_DEPTH, Counts, Data
from sampler.formats.saved.checks import require
from sampler.models.backgrounds import OF_COUNTS, Background
from sampler.models.counts.selection import CountsSelection
from sampler.models.gaussian.selection import GaussianSelection
from sampler.models.model import Selection
from sampler.settings import Settings


def to_record(selection: Selection) -> dict[str, Any]:
    """`made_under` is left out, since it repeats the run's settings."""
    names = [field.name for field in fields(selection) if field.name != "made_under"]
    return {name: _plain(getattr(selection, name)) for name in names}


def from_record(record: dict[str, Any], data: Data, settings: Settings) -> Selection:
    """`settings` must be resolved."""
    kind = GaussianSelection if settings.model == "gaussian" else CountsSelection
    selection = kind(made_under=kind.settings_of(settings), **_typed_fields(kind, record))
    if isinstance(selection, GaussianSelection):
        _check_gaussian(selection, data, settings)
    else:
        assert isinstance(selection, CountsSelection) and isinstance(data, Counts)
        _check_counts(selection, data, settings)
    return selection


def _plain(value: Any) -> Any:
    if isinstance(value, Enum):
        return value.name.lower()
    if hasattr(value, "_asdict"):
        return {name: _plain(part) for name, part in value._asdict().items()}
    if isinstance(value, tuple):
        return [_plain(part) for part in value]
    return value.item() if isinstance(value, np.generic) else value


def _typed(kind: Any, value: Any) -> Any:
    """The inverse of `_plain`, for a value with this annotation. The only union is `X | None`."""
    if get_origin(kind) is UnionType:
        return None if value is None else _typed(get_args(kind)[0], value)
    if get_origin(kind) is tuple:
        require(isinstance(value, list))
        return tuple(_typed(get_args(kind)[0], part) for part in value)
    if issubclass(kind, Enum):
        return kind[value.upper()]
    if issubclass(kind, tuple):
        return kind(**_typed_fields(kind, value))
    require(type(value) is kind or (kind is float and type(value) is int))
    return kind(value)


def _typed_fields(kind: type, record: dict[str, Any]) -> dict[str, Any]:
    annotations = get_type_hints(kind)
    return {name: _typed(annotations[name], value) for name, value in record.items()}


def _check_gaussian(selection: GaussianSelection, data: Data, settings: Settings) -> None:
    scales = np.array([selection.origin, selection.unit])
    require(scales.shape == (2, len(data.samples)) and np.isfinite(scales).all() and scales[1].min() > 0)
    require(selection.backgrounds in ((), (Background.OUTLIER,)))
    if settings.algorithm == "published":
        require(
            not (
                selection.pending or selection.backgrounds or selection.learns_priors or selection.correlated
            )
        )


def _check_counts(selection: CountsSelection, data: Counts, settings: Settings) -> None:
    def is_a_fraction_for_each_sample(values: tuple[float, ...]) -> bool:
        return len(values) == len(data.samples) and all(0 < value <= 1 for value in values)

    prior, threshold = selection.prior, selection.threshold
    require(0 < prior.shape <= 1 and prior.absent >= 0 and 0 <= prior.clonal < 1 - prior.absent)
    require(selection.precision is None or 1 <= selection.precision <= 10**7)
    require(selection.multiplicity in {*Settings.param.multiplicity.objects} - {"auto"})
    require(1 <= threshold.reads <= MAX_DEPTH and 0 <= threshold.vaf <= 1)
    require(len(set(selection.backgrounds) & set(OF_COUNTS)) == len(selection.backgrounds))
    if selection.purity is not None:
        require(data.copy_number and is_a_fraction_for_each_sample(selection.purity))
    if selection.tail_limits or Background.TAIL in selection.backgrounds:
        require(is_a_fraction_for_each_sample(selection.tail_limits))
    if settings.algorithm == "published":
        require(selection == CountsSelection(made_under=selection.made_under))
