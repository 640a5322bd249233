"""The data or the saved run that a command is given."""

from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from sampler.errors import InputError

if TYPE_CHECKING:
    from sampler.data import Data
    from sampler.runtime.run import Run


def saved_run(files: tuple[str, ...], reading: dict[str, Any], settings: dict[str, Any]) -> Run | None:
    """The run, paused, if the file is a saved one. It keeps its settings, but for those that were typed."""
    from sampler.formats.saved import is_saved
    from sampler.runtime.run import load

    if not any(map(is_saved, files)):
        return None
    if len(files) > 1 or reading:
        raise InputError("A saved run holds its own data. Give it alone, without options for reading.")
    run, source = load(files[0]), click.get_current_context().get_parameter_source
    run.update(**{name: value for name, value in settings.items() if source(name) != ParameterSource.DEFAULT})
    if notice := run.snapshot().notice:
        click.echo(notice, err=True)
    return run


def simulated_data(example: str) -> Data:
    """From the text of `--example`, such as tumour,items=20000."""
    from sampler.simulate import example_named

    key, *options = example.split(",")
    chosen, texts = example_named(key), {}
    for name, _, text in (option.partition("=") for option in options):
        if name in texts:
            raise InputError(f"{name} is given twice. Give it once.")
        texts[name] = text
    return chosen.make(**chosen.parse_options(texts)).data
