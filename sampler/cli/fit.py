"""`dpscope fit`."""

import shlex
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sampler.cli import checkpoint
from sampler.cli.inputs import input_options, take_input_options
from sampler.cli.labels import label_files, labels_option, load_labels
from sampler.cli.options import check_output, output_options, reserve_output, settings_options
from sampler.cli.runs import saved_run, simulated_data
from sampler.errors import InputError
from sampler.settings import Settings

if TYPE_CHECKING:
    from sampler.result import Result
    from sampler.runtime.run import Run

CHECKPOINT_SECONDS = 20
WORK_TO_SAVING = 20
"""Where a checkpoint is slow to write, the chains run this many times as long before the next."""
INTERRUPTED = 130
"""The shell's exit status for Ctrl-C."""


@click.command()
@click.argument("files", nargs=-1, type=click.Path(), metavar="FILE...")
@click.option("--example", metavar="NAME[,OPTION=VALUE...]", help="A simulated example, instead of files.")
@click.option("--restart", is_flag=True, help="Start a saved run afresh.")
@input_options
@output_options
@click.option(
    "--export",
    multiple=True,
    type=click.Choice(["pyclone", "pairtree", "clonevol", "arviz"]),
    help="Also write the files that this tool reads. May be repeated.",
)
@click.option("--report", is_flag=True, help="Also write report.html, which opens offline.")
@click.option("--figures", is_flag=True, help="Also draw figures for a paper, as SVG, PDF and PNG.")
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
    figures: bool,
    **options: Any,
) -> None:
    """Cluster your files, or continue a saved run, and write the results to a folder."""
    from sampler.data import Counts
    from sampler.formats import reading, results
    from sampler.formats.write import associations, exports, folder
    from sampler.tree.compiling import compile_in_background

    run = _paused_run(files, example, take_input_options(options), options)
    if restart:
        run.restart()
    data = run.snapshot().data
    known = load_labels(labels, data)
    checkpoint_file = Path(output, results.CHECKPOINT)
    names = [*results.FILE_NAMES, results.CHECKPOINT]
    again = ["dpscope", "fit", str(checkpoint_file), "-o", output, "--force"]
    if report:
        names.append(results.REPORT)
        again.append("--report")
    if figures:
        from dashboard.figures.files import FILE_NAMES as FIGURE_NAMES

        names += FIGURE_NAMES
        again.append("--figures")
    for layout in export:
        exports.check(layout, data)
        names += exports.NAMES[layout]
        again.append(f"--export={layout}")
    if labels:
        names += associations.FILE_NAMES
        again.append(f"--labels={labels}")

    reserve_output()
    earlier = results.earlier(output)
    if resumed := checkpoint.load_if_same(checkpoint_file, run.snapshot()):
        run = resumed
        # Ctrl-C writes the results so far, and the finished run may replace those.
        own_results = checkpoint.load_if_same(Path(output, results.SAVED_RUN), run.snapshot())
        check_output([*names, *earlier], [results.CHECKPOINT, *(earlier if own_results else [])])
        click.echo(f"Going on from {checkpoint_file}, at {run.snapshot().progress:.0%}.", err=True)
    elif checkpoint_file.exists() and not force:
        raise InputError(
            f"{checkpoint_file} is not a checkpoint of these data and settings. Choose another folder, or "
            f"discard it by adding --force. To finish its own run instead: {shlex.join(again)}"
        )
    else:
        check_output([*names, *earlier])
    click.echo("\n".join(reading.describe(data)), err=True)

    def write(stale: list[str]) -> None:
        result = run.result()
        extra: dict[str, str | bytes] = {**label_files(known, result)}
        if report:
            from dashboard.export.report import report as html_report

            extra[results.REPORT] = html_report(result)
        if figures:
            from dashboard.figures.files import figure_files
            from dashboard.figures.subject import Subject

            extra |= figure_files(Subject.of(result))
        contents = results.files(result, export, extra)
        click.echo(_summary(result))
        folder.write_files(output, contents, force=True, stale=stale)
        click.echo(f"Results are in {output}")

    def stop_and_save() -> bool:
        saved = checkpoint.stop_and_save(run, checkpoint_file)
        outcome = f"and saved. To go on: {shlex.join(again)}" if saved else "but not saved."
        click.echo(f"\nStopped at {run.snapshot().progress:.0%}, {outcome}", err=True)
        return saved

    if isinstance(data, Counts):
        compile_in_background()
    try:
        run.resume()
        _follow(run, checkpoint_file)
        write(stale=[*earlier, results.CHECKPOINT])
    except KeyboardInterrupt:
        if not stop_and_save():
            raise SystemExit(1) from None
        # The results so far are written too, unless they would replace earlier ones.
        snapshot = run.snapshot()
        if not (earlier or snapshot.burning_in or snapshot.status == "finished"):
            with suppress(KeyboardInterrupt):
                write(stale=[])
        raise SystemExit(INTERRUPTED) from None
    except Exception:
        if run.snapshot().progress:  # A failure to summarise or to write must not lose the draws.
            stop_and_save()
        raise
    finally:
        run.stop()


def _paused_run(
    files: tuple[str, ...], example: str | None, reading: dict[str, Any], settings: dict[str, Any]
) -> Run:
    Settings().replace(**settings)  # A bad setting is reported before the files are read, which may be slow.
    if bool(example) == bool(files or reading):
        raise InputError("Give your files, or else an example such as --example tumour.")
    from sampler.formats.reading import read
    from sampler.runtime.run import start

    if run := saved_run(files, reading, settings):
        return run
    return start(simulated_data(example) if example else read(*files, **reading), paused=True, **settings)


def _follow(run: Run, checkpoint_file: Path) -> None:
    """Wait for the end, writing checkpoints, with a progress bar on a terminal."""
    from tqdm import tqdm

    due = time.monotonic() + CHECKPOINT_SECONDS
    with tqdm(total=1, bar_format="{l_bar}{bar}| {elapsed}<{remaining}", disable=None, leave=False) as bar:
        while not run.wait(0.1):
            snapshot, now = run.snapshot(), time.monotonic()
            bar.set_description(snapshot.status, refresh=False)
            bar.update((snapshot.selection_progress or snapshot.progress) - bar.n)
            if now > due:
                checkpoint.save(run, checkpoint_file)
                due = time.monotonic() + max(CHECKPOINT_SECONDS, WORK_TO_SAVING * (time.monotonic() - now))


def _summary(result: Result) -> str:
    from sampler.formats.findings import findings

    sizes, likelihood = result.clusters["size"], result.snapshot.model.description()
    shown = ", ".join(map(str, sizes.iloc[:12])) + (", ..." if len(sizes) > 12 else "")
    found = f"1 cluster, of size {shown}" if len(sizes) == 1 else f"{len(sizes)} clusters, of sizes {shown}"
    lines = [f"Likelihood: {likelihood['name']}. {likelihood['reason']}", found]
    return "\n".join(lines + [f"{heading}: {sentence}" for heading, sentence in findings(result).items()])
