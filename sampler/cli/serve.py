"""`dpscope serve`."""

from typing import Any

import click

from sampler.cli.inputs import input_options, take_input_options
from sampler.cli.options import settings_options
from sampler.cli.runs import saved_run
from sampler.settings import Settings


@click.command()
@click.argument("files", nargs=-1, type=click.Path(), metavar="[FILE]...")
@input_options
@click.option("--port", type=click.IntRange(0, 65535), default=5006, show_default=True, help="On loopback.")
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
@settings_options
def serve(files: tuple[str, ...], port: int, no_browser: bool, **options: Any) -> None:
    """Open the dashboard, on your files, a saved run or an example."""
    reading = take_input_options(options)
    settings, source = Settings().replace(**options), None
    if files or reading:
        from dashboard.app.session import Source
        from sampler.formats.reading import read
        from sampler.selection import propose

        if run := saved_run(files, reading, options):
            snapshot = run.snapshot()
            source, settings = Source(snapshot.data, f"Saved run {files[0]}", saved=snapshot), Settings()
        else:
            data = read(*files, **reading)
            # Settings that do not suit the data are refused before the page opens.
            propose(data, settings)
            source = Source(data, "From the command line", files=files, choices=reading)

    from dashboard.app import server
    from sampler.tree.compiling import compile_in_background

    compile_in_background()
    server.serve(source, settings, port, not no_browser)
