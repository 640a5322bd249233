"""`dpscope fit`."""

import shlex
import time
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from dashboard.commands.inputs import input_options, take_input_options
from dashboard.commands.labels import label_files, labels_option, load_labels
from dashboard.commands.options import output_options, settings_options
from dashboard.commands.runs import paused_run

if TYPE_CHECKING:
    from sampler.result import Result
    from sampler.run import Run

CHECKPOINT_SECONDS = 20
WORK_TO_SAVING = 20
INTERRUPTED = 130


@click.command()
@click.argument("files", nargs=-1, type=click.Path(), metavar="FILE...")
@click.option("--example", metavar="NAME[,OPTION=VALUE...]", help="A simulated example, instead of files.")
@click.option("--restart", is_flag=True, help="Start a saved run afresh.")
@input_options
@output_options
@click.option(
    "--export",
    multiple=True,
    type=click.Choice(["pyclone", "pairtree", "arviz"]),
    help="Also write the files that this tool reads. May be repeated.",
)
@click.option("--report", is_flag=True, help="Also write report.html, which opens offline.")
@labels_option
@settings_options
def fit(
    files: tuple[str, ...],
    output: str,
    force: bool,
    export: tuple[str, ...],
    labels: str | None,
    example: str | None,
    restart: bool,
    report: bool,
    **options: Any,
) -> None:
    """Cluster your files, or continue a saved run, and write the results to a folder."""
    from sampler.formats import exports, folder, reading, results

    run = paused_run(files, take_input_options(options), options, example)
    if restart:
        run.restart()
    data = run.snapshot().data
    for layout in export:
        exports.check(layout, data)
    known = load_labels(labels, data)
    folder.check_writable(output, force, results.FILE_NAMES)
    click.echo("\n".join(reading.describe(data)), err=True)

    checkpoint = Path(output) / results.CHECKPOINT
    try:
        run.resume()
        _follow(run, checkpoint)
    except KeyboardInterrupt:
        run.stop()
        run.save(checkpoint, force=True)
        again = shlex.join(["dpscope", "fit", str(checkpoint), "-o", output, "--force"])
        click.echo(f"\nStopped at {run.snapshot().progress:.0%}, and saved. To go on: {again}", err=True)
        if run.snapshot().burning_in:
            raise SystemExit(INTERRUPTED) from None
    finally:
        run.stop()

    result, complete = run.result(), run.snapshot().status == "finished"
    stale = [name for name in results.FILE_NAMES if complete or name != results.CHECKPOINT]
    contents = {**results.files(result, export)}
    if report:
        contents["report.html"] = import_module("dashboard.report").report(result)
    click.echo(_summary(result))
    folder.write_files(output, contents | label_files(known, result), True, stale)
    click.echo(f"Results are in {output}")
    if not complete:
        raise SystemExit(INTERRUPTED)


def _follow(run: "Run", checkpoint: Path) -> None:
    """Wait for the end, with a progress bar on a terminal."""
    from tqdm import tqdm

    due = time.monotonic() + CHECKPOINT_SECONDS
    with tqdm(total=1, bar_format="{l_bar}{bar}| {elapsed}<{remaining}", disable=None, leave=False) as bar:
        while not run.wait(0.1):
            snapshot, now = run.snapshot(), time.monotonic()
            bar.set_description(snapshot.status, refresh=False)
            bar.update(snapshot.progress - bar.n)
            if snapshot.progress:
                import_module("arviz_stats.base")  # The diagnostics need it, and the chains run meanwhile.
            if now > due:
                run.save(checkpoint, force=True)
                due = time.monotonic() + max(CHECKPOINT_SECONDS, WORK_TO_SAVING * (time.monotonic() - now))


def _summary(result: "Result") -> str:
    sizes, likelihood = result.clusters["size"], result.snapshot.target.description()
    shown = ", ".join(f"{size:,}" for size in sizes.iloc[:12]) + (", ..." if len(sizes) > 12 else "")
    found = f"1 cluster, of size {shown}" if len(sizes) == 1 else f"{len(sizes)} clusters, of sizes {shown}"
    return (
        f"Likelihood: {likelihood['name']}. {likelihood['reason']}\n{found}\n"
        f"Verdict: {result.diagnostics.verdict}. {result.diagnostics.advice}"
    )
