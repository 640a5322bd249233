"""The run that a command's files and settings describe."""

from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

import sampler
from sampler.errors import InputError
from sampler.settings import Settings

if TYPE_CHECKING:
    from sampler.run import Run


def paused_run(files: tuple[str, ...], reading: dict[str, Any], settings: dict[str, Any]) -> "Run":
    """A saved run keeps its own settings, but for those typed on the command line."""
    Settings().replace(**settings)  # A slip is reported before a long read.
    from sampler.formats.saved import is_saved

    if not any(map(is_saved, files)):
        return sampler.start(sampler.read(*files, **reading), paused=True, **settings)
    if len(files) > 1 or reading:
        raise InputError("A saved run holds its own data. Give it alone, without options for reading.")
    run, source = sampler.load(files[0]), click.get_current_context().get_parameter_source
    run.update(**{name: value for name, value in settings.items() if source(name) != ParameterSource.DEFAULT})
    return run
