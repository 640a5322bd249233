"""Buttons that download a result's files, and scripts that repeat its run."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import panel as pn

from dashboard.app.download import download_button
from dashboard.app.session import Session, Source
from dashboard.components.theme import WRAPS, markup, text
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


class Offer(NamedTuple):
    """A result, with the ids that colour its clusters on the page."""

    result: Result
    ids: np.ndarray


def _report(offer: Offer) -> str:
    from dashboard.export.report import report  # Importing HoloViews would delay every first paint.

    return report(offer.result, offer.ids)


def _figures(offer: Offer) -> bytes:
    from dashboard.figures.files import figure_files  # So would importing Matplotlib.
    from dashboard.figures.subject import Subject

    return results.zip_of(figure_files(Subject.of(offer.result, offer.ids)))


def _everything(offer: Offer) -> bytes:
    possible = exports.possible(offer.result.data)
    return results.zip_of(results.files(offer.result, possible, {results.REPORT: _report(offer)}))


DOWNLOADS: dict[str, tuple[str, Callable[[Offer], str | bytes]]] = {
    "Assignments": ("assignments.tsv", lambda offer: to_tsv(rounding.assignments(offer.result))),
    "Clusters": ("clusters.tsv", lambda offer: to_tsv(rounding.clusters(offer.result))),
    "Report": (results.REPORT, _report),
    "Figures": ("dpscope-figures.zip", _figures),
    "Saved run": (results.SAVED_RUN, lambda offer: saved.to_bytes(offer.result.snapshot)),
    "Everything": ("dpscope-results.zip", _everything),
}


class Downloads(pn.viewable.Viewer):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._offer: Offer | None = None
        self._scripted: tuple = ()  # the source and settings that the scripts were written for
        self._buttons = [
            download_button(session, label, name, partial(self._written, write))
            for label, (name, write) in DOWNLOADS.items()
        ]
        self._scripts = text(margin=(4, 8), align="center", min_width=124)

    def __panel__(self) -> pn.Row:
        return pn.Row(*self._buttons, self._scripts, sizing_mode="stretch_width", styles=WRAPS)

    def offer(self, offer: Offer | None, asked: Settings) -> None:
        self._offer = offer or self._offer  # A click may be on its way as the buttons are disabled.
        for button in self._buttons:
            button.disabled = offer is None
        source = self._session.source
        if (scripted := (source, asked.as_dict())) != self._scripted:
            self._scripted = scripted
            self._write_scripts(source, asked)

    def _write_scripts(self, source: Source, asked: Settings) -> None:
        made = {"command": scripts.command(source, asked), "Python": scripts.python(source, asked)}
        parts = (markup(SCRIPT, kind, scripts.advice(source), script) for kind, script in made.items())
        self._scripts.object = f'<div class="scripts">{"".join(parts)}</div>'

    def _written(self, write: Callable[[Offer], str | bytes]) -> str | bytes:
        assert self._offer is not None, "the buttons are disabled until there is a result"
        return write(self._offer)
