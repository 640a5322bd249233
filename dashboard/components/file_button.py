"""A button that saves a file on the user's machine."""

import asyncio
import io
from collections.abc import Callable
from typing import Any

import panel_material_ui as pmui


def file_button(
    label: str, name: Callable[[], str], write: Callable[[], str | bytes], **options: Any
) -> pmui.FileDownload:
    """The file is named and written when the button is pressed, and written off the event loop."""

    async def content() -> io.BytesIO:
        # The browser saves the file when the data change, so the same file could not be saved twice.
        button.param.update(data=None, filename=name())
        made = await asyncio.to_thread(write)
        return io.BytesIO(made.encode() if isinstance(made, str) else made)

    options = {"size": "small", "margin": 4, **options}
    button = pmui.FileDownload(callback=content, filename=name(), label=label, **options)
    return button
