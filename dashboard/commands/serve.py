"""`dpscope serve`."""

from typing import Any

import click

import sampler
from dashboard.commands.inputs import input_options, take_input_options
from dashboard.commands.options import settings_options
from sampler.settings import Settings


@click.command()
@click.argument("files", nargs=-1, type=click.Path(), metavar="[FILE]...")
@input_options
@click.option("--port", type=click.IntRange(0, 65535), default=5006, show_default=True, help="On loopback.")
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
@settings_options
def serve(files: tuple[str, ...], port: int, no_browser: bool, **options: Any) -> None:
    """Open the dashboard, on your files or on an example."""
    reading = take_input_options(options)
    settings = Settings().replace(**options)
    data = sampler.read(*files, **reading) if files or reading else None
    if data is not None:
        settings.resolved(data)  # A model that does not suit the data is refused here, not in the page.

    from dashboard import server

    server.serve(data, settings, port, not no_browser)
