"""Buttons that download a result's files, and scripts that repeat its run."""

import asyncio
import io
from collections.abc import Callable
from functools import partial

import panel as pn
import panel_material_ui as pmui

from dashboard.app.session import Source
from dashboard.components.theme import markup, text
from dashboard.export import scripts
from sampler.formats import results, saved
from sampler.formats.write import exports, rounding
from sampler.formats.write.tsv import to_tsv
from sampler.result import Result
from sampler.settings import Settings

SCRIPT = (
    '<details class="script" name="script"><summary onclick="navigator.clipboard?.writeText('
    "this.parentNode.querySelector('pre').textContent)\">Copy as {}</summary>"
    "<div><small>Copied. {}</small><pre>{}</pre></div></details>"
)


def _report(result: Result) -> str:
    from dashboard.export.report import report  # Importing HoloViews would delay every first paint.

    return report(result)


def _figures(result: Result) -> bytes:
    from dashboard.figures.files import figure_files  # So would importing Matplotlib.
    from dashboard.figures.subject import Subject

    return results.zip_of(figure_files(Subject.of(result)))


def _everything(result: Result) -> bytes:
    return results.zip_of(
        results.files(result, exports.possible(result.data), {results.REPORT: _report(result)})
    )


DOWNLOADS: dict[str, tuple[str, Callable[[Result], str | bytes]]] = {
    "Assignments": ("assignments.tsv", lambda result: to_tsv(rounding.assignments(result))),
    "Clusters": ("clusters.tsv", lambda result: to_tsv(rounding.clusters(result))),
    "Report": (results.REPORT, _report),
    "Figures": ("dpscope-figures.zip", _figures),
    "Saved run": (results.SAVED_RUN, lambda result: saved.to_bytes(result.snapshot)),
    "Everything": ("dpscope-results.zip", _everything),
}


class Downloads(pn.viewable.Viewer):
    def __init__(self) -> None:
        super().__init__()
        self._result: Result | None = None
        self._scripted: tuple = ()  # the source and settings that the scripts were written for
        self._buttons = [
            download_button(label, name, partial(self._written, write))
            for label, (name, write) in DOWNLOADS.items()
        ]
        self._scripts = text(margin=(4, 8), align="center")

    def __panel__(self) -> pn.Row:
        return pn.Row(*self._buttons, self._scripts, sizing_mode="stretch_width")

    def offer(self, result: Result | None, source: Source, asked: Settings) -> None:
        self._result = result or self._result  # A click may be on its way as the buttons are disabled.
        for button in self._buttons:
            button.disabled = result is None
        if (scripted := (source, asked.as_dict())) != self._scripted:
            self._scripted = scripted
            self._write_scripts(source, asked)

    def _write_scripts(self, source: Source, asked: Settings) -> None:
        made = {"command": scripts.command(source, asked), "Python": scripts.python(source, asked)}
        parts = (markup(SCRIPT, kind, scripts.advice(source), script) for kind, script in made.items())
        self._scripts.object = f'<div class="scripts">{"".join(parts)}</div>'

    def _written(self, write: Callable[[Result], str | bytes]) -> str | bytes:
        assert self._result is not None, "the buttons are disabled until there is a result"
        return write(self._result)


def download_button(label: str, name: str, write: Callable[[], str | bytes]) -> pmui.FileDownload:
    """The file is written off the event loop, when the button is pressed."""

    async def content() -> io.BytesIO:
        made = await asyncio.to_thread(write)
        return io.BytesIO(made.encode() if isinstance(made, str) else made)

    return pmui.FileDownload(callback=content, filename=name, label=label, size="small", margin=4)
