"""A button that saves a file on the user's machine."""

import asyncio
import io
from collections.abc import Callable
from typing import Any

import panel_material_ui as pmui

from dashboard.components.private_hooks import repeatable_download


def file_button(
    label: str, name: Callable[[], str], write: Callable[[], str | bytes], **options: Any
) -> pmui.FileDownload:
    """The file is named and written when the button is pressed, and written off the event loop."""

    async def content() -> io.BytesIO:
        # Changes that wait for a frame to end are merged, so the name has to be the first of them.
        button.filename = name()
        button.data = None
        made = await asyncio.to_thread(write)
        return io.BytesIO(made.encode() if isinstance(made, str) else made)

    options = {"size": "small", "margin": 4, **options}
    button = repeatable_download(callback=content, filename=name(), label=label, **options)
    return button
