"""The `dpscope` command. Heavy imports wait until they are needed, so that help is instant."""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, Any

import click
import param

import sampler
from sampler.errors import InputError
from sampler.settings import Settings

if TYPE_CHECKING:
    from sampler.result import Result
    from sampler.run import Run

Command = Callable[..., None]

COMPANIONS = {
    "depth": "Total reads, where FILE holds variant reads.",
    "variances": "Variances, where FILE holds values.",
    "std_errors": "Standard errors, where FILE holds values.",
}


class Commands(click.Group):
    """Serves when no command is named, and shows an InputError as one line."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not args or args[0] not in (*self.commands, *ctx.help_option_names, "--version"):
            args = ["serve", *args]
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise click.ClickException(str(error)) from error


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def companion_options(command: Command) -> Command:
    for name, text in reversed(COMPANIONS.items()):
        command = click.option(flag(name), type=click.Path(), metavar="FILE", help=text)(command)
    return command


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
        option = click.option(
            spelling, type=kind, default=setting.default, show_default=True, help=setting.doc
        )
        command = option(command)
    return command


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="dpscope")
def main() -> None:
    """Dirichlet-process clustering of read counts, and of measurements with their own uncertainty.

    With no command, dpscope opens the dashboard.
    """


@main.command()
@click.argument("files", nargs=-1, type=click.Path(), metavar="[FILE]...")
@companion_options
@click.option("--port", type=click.IntRange(0, 65535), default=5006, show_default=True, help="On loopback.")
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
@settings_options
def serve(files: tuple[str, ...], port: int, no_browser: bool, **options: Any) -> None:
    """Open the dashboard, on your files or on an example."""
    companions = {name: options.pop(name) for name in COMPANIONS}
    settings = Settings().replace(**options)
    data = sampler.read(*files, **companions) if files or any(companions.values()) else None
    if data is not None:
        settings.resolved(data)  # A model that does not suit the data is refused here, not in the page.

    from dashboard import server

    server.serve(data, settings, port, not no_browser)


@main.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(), metavar="FILE...")
@companion_options
@click.option(
    "-o", "--output", required=True, type=click.Path(), metavar="DIR", help="Folder for the results."
)
@click.option("--force", is_flag=True, help="Replace earlier results in the folder.")
@settings_options
def fit(files: tuple[str, ...], output: str, force: bool, **options: Any) -> None:
    """Cluster your files and write the results to a folder."""
    from sampler.formats import results

    companions = {name: options.pop(name) for name in COMPANIONS}
    settings = Settings().replace(**options)
    data = sampler.read(*files, **companions)
    model = settings.resolved(data).model
    results.check_writable(output, force)
    click.echo("Items: {:,}. Samples: {:,}. Model: {}.".format(*data.shape, model), err=True)
    result = _follow(sampler.start(data, **options))
    results.write(result, output, force)
    click.echo(_summary(result))
    click.echo(f"Results are in {output}")


def _follow(run: "Run") -> "Result":
    """Wait for the result, with a progress bar on a terminal."""
    from tqdm import tqdm

    try:
        with tqdm(
            total=1, bar_format="{l_bar}{bar}| {elapsed}<{remaining}", disable=None, leave=False
        ) as bar:
            while not run.wait(0.1):
                snapshot = run.snapshot()
                bar.set_description(snapshot.status, refresh=False)
                bar.update(snapshot.progress - bar.n)
                if snapshot.status == "running":
                    # The diagnostics need this, and the second that it takes is free while the chains run.
                    import_module("arviz_stats.base")
        return run.result()
    finally:
        run.stop()


def _summary(result: "Result") -> str:
    sizes = result.assignments["cluster"].value_counts()
    shown = ", ".join(f"{size:,}" for size in sizes.iloc[:12]) + (", ..." if len(sizes) > 12 else "")
    found = f"1 cluster, of size {shown}" if len(sizes) == 1 else f"{len(sizes)} clusters, of sizes {shown}"
    return f"{found}\nVerdict: {result.diagnostics.verdict}. {result.diagnostics.advice}".rstrip()
