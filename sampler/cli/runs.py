"""The run that a command's files, or its example, and its settings describe."""

from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

import sampler
from sampler.errors import InputError
from sampler.settings import Settings

if TYPE_CHECKING:
    from sampler.data import Data
    from sampler.runtime.run import Run


def paused_run(
    files: tuple[str, ...], reading: dict[str, Any], settings: dict[str, Any], example: str | None = None
) -> "Run":
    """A saved run keeps its own settings, but for those typed on the command line."""
    Settings().replace(**settings)  # A slip is reported before a long read.
    from sampler.formats.saved import is_saved

    if bool(example) == bool(files or reading):
        raise InputError("Give your files, or else an example such as --example tumour.")
    if not any(map(is_saved, files)):
        data = _simulated(example) if example else sampler.read(*files, **reading)
        return sampler.start(data, paused=True, **settings)
    if len(files) > 1 or reading:
        raise InputError("A saved run holds its own data. Give it alone, without options for reading.")
    run, source = sampler.load(files[0]), click.get_current_context().get_parameter_source
    run.update(**{name: value for name, value in settings.items() if source(name) != ParameterSource.DEFAULT})
    return run


def _simulated(example: str) -> "Data":
    from dashboard.app import address
    from dashboard.app.session import Source

    key, *options = example.split(",")
    arguments = {name: [value.encode()] for name, _, value in (option.partition("=") for option in options)}
    link = address.parse(arguments | {"example": [key.encode()]})
    if unknown := arguments.keys() - link.options.keys():
        raise InputError(f"The example {key} has no option {unknown.pop()!r}.")
    return Source.simulate(key, **link.options).data
