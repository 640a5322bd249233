"""`dpscope fit`."""

import shlex
import signal
import time
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sampler.cli.inputs import input_options, take_input_options
from sampler.cli.labels import label_files, labels_option, load_labels
from sampler.cli.options import check_output, output_options, settings_options
from sampler.cli.runs import paused_run

if TYPE_CHECKING:
    from sampler.result import Result
    from sampler.runtime.run import Run

CHECKPOINT_SECONDS = 20
WORK_TO_SAVING = 20
INTERRUPTED = 130
REPORT = "report.html"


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
    from sampler.formats import reading, results
    from sampler.formats.labels import FILE_NAMES as LABEL_FILES
    from sampler.formats.write import exports, folder

    run = paused_run(files, take_input_options(options), options, example)
    if restart:
        run.restart()
    data = run.snapshot().data
    for layout in export:
        exports.check(layout, data)
    known = load_labels(labels, data)
    earlier, checkpoint = results.earlier(output), Path(output, results.CHECKPOINT)
    names = [*results.FILE_NAMES, *(name for layout in export for name in exports.NAMES[layout])]
    check_output([*names, *[REPORT] * report, *LABEL_FILES * bool(known), *earlier, checkpoint.name])
    click.echo("\n".join(reading.describe(data)), err=True)

    def write(stale: list[str]) -> None:
        result = run.result()
        click.echo(_summary(result))
        extra = label_files(known, result)
        if report:
            extra[REPORT] = import_module("dashboard.export.report").report(result)
        folder.write_files(output, results.files(result, export, extra), force=True, stale=stale)
        click.echo(f"Results are in {output}")

    try:
        run.resume()
        _follow(run, checkpoint)
        write(stale=[*earlier, checkpoint.name])
    except KeyboardInterrupt:
        _stop_and_save(run, checkpoint)
        again = ["dpscope", "fit", str(checkpoint), "-o", output, "--force", *["--report"] * report]
        again += [f"--export={layout}" for layout in export] + [f"--labels={labels}"] * bool(labels)
        snapshot = run.snapshot()
        click.echo(
            f"\nStopped at {snapshot.progress:.0%}, and saved. To go on: {shlex.join(again)}", err=True
        )
        # An unfinished run's results replace no others.
        if not (earlier or snapshot.burning_in or snapshot.status == "finished"):
            with suppress(KeyboardInterrupt):
                write(stale=[])
        raise SystemExit(INTERRUPTED) from None
    finally:
        run.stop()


def _stop_and_save(run: "Run", checkpoint: Path) -> None:
    """A second Ctrl-C must not cost the run."""
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        run.stop()
        run.save(checkpoint, force=True)
    finally:
        signal.signal(signal.SIGINT, handler)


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
    shown = ", ".join(map(str, sizes.iloc[:12])) + (", ..." if len(sizes) > 12 else "")
    found = f"1 cluster, of size {shown}" if len(sizes) == 1 else f"{len(sizes)} clusters, of sizes {shown}"
    return (
        f"Likelihood: {likelihood['name']}. {likelihood['reason']}\n{found}\n"
        f"Verdict: {result.diagnostics.verdict}. {result.diagnostics.advice}"
    )
