"""A button that downloads a file, and the file's name."""

import asyncio
from collections.abc import Callable
from typing import Any

import panel_material_ui as pmui

from dashboard.app.session import Session, Source
from sampler.formats.write.folder import folder_names


def file_name(source: Source | None, name: str) -> str:
    """The patient comes first, so that the downloads of a cohort can be told apart."""
    patient = source.patient if source else None
    return f"{folder_names([patient])[patient]}-{name}" if patient else name


def download_button(
    session: Session,
    label: str,
    name: str,
    write: Callable[[], str | bytes],
    with_patient: bool = True,
    **options: Any,
) -> pmui.Button:
    """The file is named and written when the button is pressed, and written off the event loop."""

    async def download(_: object) -> None:
        full_name = file_name(session.source, name) if with_patient else name
        made = await asyncio.to_thread(write)
        session.download = full_name, made.encode() if isinstance(made, str) else made

    options = {"size": "small", "margin": 4, **options}
    return pmui.Button(label=label, icon="file_download", on_click=download, **options)
