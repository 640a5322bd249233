"""Options that several commands share: the settings, and where results go."""

from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import Any

import click
import param

from sampler.errors import InputError
from sampler.settings import NumberOrWord, Settings
from sampler.spelling import from_text, option_name

Command = Callable[..., None]


class NumberOrWordType(click.ParamType):
    def __init__(self, setting: Any) -> None:
        self.name, self._setting = f"[{'|'.join(setting.objects)}|FLOAT]", setting.name

    def get_metavar(self, param: click.Parameter, ctx: click.Context) -> str:
        return self.name

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return from_text(self._setting, str(value))


def settings_options(command: Command, names: Iterable[str] = tuple(Settings().as_dict())) -> Command:
    """One option for each setting. Settings checks the bounds, for every front end alike."""
    for name in reversed(list(names)):
        setting = Settings.param[name]
        spelling = option_name(name)
        kind: Any = int if isinstance(setting, param.Integer) else float
        if isinstance(setting, param.Boolean):
            spelling, kind = f"{spelling}/{option_name('no_' + name)}", bool
        elif isinstance(setting, param.Selector):
            kind = click.Choice(list(setting.objects))
        elif isinstance(setting, NumberOrWord):
            kind = NumberOrWordType(setting)
        option = click.option(
            spelling, type=kind, default=setting.default, show_default=True, help=setting.doc
        )
        command = option(command)
    return command


def reserve_output() -> None:
    """Make the command's folder, and keep other runs out of it until the command ends."""
    from sampler.formats.write.folder import reserved

    context = click.get_current_context()
    context.with_resource(reserved(context.params["output"]))


def check_output(names: Collection[str], replaceable: Collection[str] = ()) -> None:
    """Before any long work, refuse a folder that cannot take these files.

    Files that are named in `replaceable` may be replaced without --force.
    """
    from sampler.formats.write.folder import check_writable

    refuse_replacing_inputs(names)
    given = click.get_current_context().params
    check_writable(given["output"], given["force"], [name for name in names if name not in replaceable])


def refuse_replacing_inputs(names: Iterable[str]) -> None:
    """Only a saved run may be replaced by the results that come from it."""
    from sampler.formats.saved import is_saved

    context = click.get_current_context()
    replaced = {Path(context.params["output"], name).resolve() for name in names}
    for option in context.command.params:
        if isinstance(option.type, click.Path) and (given := context.params[str(option.name)]):
            for file in [given] if isinstance(given, str) else given:
                if Path(file).resolve() in replaced and not is_saved(file):
                    raise InputError(f"The results would replace the input {file}. Choose another folder.")


def output_options(command: Command) -> Command:
    folder = click.option(
        "-o", "--output", required=True, type=click.Path(), metavar="DIR", help="Folder for the results."
    )
    return folder(
        click.option("--force", is_flag=True, help="Replace earlier results in the folder.")(command)
    )
