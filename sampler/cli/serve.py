"""`dpscope serve`."""

from typing import Any

import click

from sampler.cli.inputs import input_options, take_input_options
from sampler.cli.options import settings_options
from sampler.cli.runs import paused_run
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
        snapshot = paused_run(
            files, reading, options
        ).snapshot()  # Bad input is refused here, not in the page.

        from dashboard.app.session import Source
        from sampler.formats.saved import is_saved

        source = Source(snapshot.data, "From the command line", files=files, choices=reading)
        if is_saved(files[0]):
            source, settings = Source(snapshot.data, f"Saved run {files[0]}", saved=snapshot), Settings()

    from dashboard.app import server

    server.serve(source, settings, port, not no_browser)
