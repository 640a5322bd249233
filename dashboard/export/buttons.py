"""A button that downloads a file, and the file's name."""

import asyncio
import io
from collections.abc import Callable
from typing import Any

import panel as pn
import panel_material_ui as pmui

from dashboard.app.session import Session, Source
from sampler.tuning.cohort import folder_names


def file_name(source: Source | None, name: str) -> str:
    """The patient comes first, so that the downloads of a cohort can be told apart."""
    patient = source.patient if source else None
    return f"{folder_names([patient])[patient]}-{name}" if patient else name


def download_button(
    session: Session, label: str, name: str, write: Callable[[], str | bytes], **options: Any
) -> pmui.FileDownload:
    """The file is written off the event loop, when the button is pressed."""

    async def content() -> io.BytesIO:
        made = await asyncio.to_thread(write)
        return io.BytesIO(made.encode() if isinstance(made, str) else made)

    named = pn.bind(file_name, session.param.source, name)
    options = {"size": "small", "margin": 4, **options}
    return pmui.FileDownload(callback=content, filename=named, label=label, **options)
