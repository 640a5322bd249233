"""Options that several commands share: the settings, and where results go."""

from collections.abc import Callable
from typing import Any

import click
import param

from sampler.settings import NumberOrWord, Settings, from_text

Command = Callable[..., None]


class NumberOrWordType(click.ParamType):
    def __init__(self, setting: Any) -> None:
        self.name, self._setting = f"[{'|'.join(setting.objects)}|FLOAT]", setting.name

    def get_metavar(self, param: click.Parameter, ctx: click.Context) -> str:
        return self.name

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return from_text(self._setting, str(value))


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def settings_options(command: Command) -> Command:
    """One option for each setting. Settings checks the bounds, for every front end alike."""
    for name in reversed(Settings().as_dict()):
        setting = Settings.param[name]
        spelling = flag(name)
        kind: Any = int if isinstance(setting, param.Integer) else float
        if isinstance(setting, param.Boolean):
            spelling, kind = f"{spelling}/{flag('no_' + name)}", bool
        elif isinstance(setting, param.Selector):
            kind = click.Choice(list(setting.objects))
        elif isinstance(setting, NumberOrWord):
            kind = NumberOrWordType(setting)
        option = click.option(
            spelling, type=kind, default=setting.default, show_default=True, help=setting.doc
        )
        command = option(command)
    return command


def output_options(command: Command) -> Command:
    folder = click.option(
        "-o", "--output", required=True, type=click.Path(), metavar="DIR", help="Folder for the results."
    )
    return folder(
        click.option("--force", is_flag=True, help="Replace earlier results in the folder.")(command)
    )
