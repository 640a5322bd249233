"""`dpscope fit`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

import click

import sampler
from dashboard.commands.inputs import input_options, take_input_options
from dashboard.commands.options import output_options, settings_options
from sampler.settings import Settings

if TYPE_CHECKING:
    from sampler.result import Result
    from sampler.run import Run


@click.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(), metavar="FILE...")
@input_options
@output_options
@settings_options
def fit(files: tuple[str, ...], output: str, force: bool, **options: Any) -> None:
    """Cluster your files and write the results to a folder."""
    from sampler.formats import results

    reading = take_input_options(options)
    settings = Settings().replace(**options)
    data = sampler.read(*files, **reading)
    model = settings.resolved(data).model
    results.check_writable(output, force, results.FILE_NAMES)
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
