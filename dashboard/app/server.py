"""The server behind the `dpscope` command."""

import panel as pn
from bokeh.server.util import bind_sockets

from dashboard.app.page import page
from dashboard.app.session import Source
from sampler.errors import InputError
from sampler.settings import Settings

LOOPBACK = "127.0.0.1"


def serve(source: Source | None, settings: Settings, port: int, show: bool) -> None:
    """Serve the page to this machine alone, until Ctrl-C. Port 0 is any free port."""
    try:
        # The port has to be known beforehand, to name the origins that may connect.
        [probe], port = bind_sockets(LOOPBACK, port)
    except OSError as error:
        raise InputError(
            f"Cannot serve on port {port}: {error.strerror}. Choose another with --port."
        ) from error
    probe.close()
    origins = [f"{host}:{port}" for host in (LOOPBACK, "localhost")]
    pn.serve(
        lambda: page(source, settings),
        title="dpscope",
        address=LOOPBACK,
        port=port,
        websocket_origin=origins,
        show=show,
        # The page keeps its own address. Panel's tracking of it would empty the cache of stylesheets
        # on which `theme.table_stylesheets` relies.
        location=False,
    )
