"""From gene expression to measurements with their own variances."""

from functools import partial
from typing import TYPE_CHECKING

from sampler.lazy import submodule

if not TYPE_CHECKING:  # A type checker would take any misspelt import for valid.
    __getattr__ = partial(submodule, __name__)
