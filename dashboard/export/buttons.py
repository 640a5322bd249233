"""A button that downloads a file, and the file's name."""

from collections.abc import Callable
from typing import Any

import panel_material_ui as pmui

from dashboard.app.session import Session, Source
from dashboard.components.file_button import file_button
from sampler.formats.write.folder import folder_names


def file_name(source: Source | None, name: str) -> str:
    """The patient comes first, so that the downloads of a cohort can be told apart."""
    patient = source.patient if source else None
    return f"{folder_names([patient])[patient]}-{name}" if patient else name


def download_button(
    session: Session, label: str, name: str, write: Callable[[], str | bytes], **options: Any
) -> pmui.FileDownload:
    return file_button(label, lambda: file_name(session.source, name), write, **options)
