"""Users' own files: the list of those in hand, and what the reader still needs in order to use them."""

from functools import partial

import panel as pn
import panel_material_ui as pmui

from dashboard.components.file_drop import FileDrop, FileList
from dashboard.components.theme import text
from dashboard.sidebar.attempt import UploadAttempt
from dashboard.sidebar.files import Attempts, FilesInHand
from dashboard.sidebar.reading_form import ROW, ReadingForm
from sampler.formats.assemble.files import Incomplete
from sampler.formats.text.choices import Ambiguous, listed, without_options

QUESTION = '<small class="question" role="status">{}</small>'


class UploadBox(pn.viewable.Viewer):
    def __init__(self, files: FilesInHand) -> None:
        super().__init__()
        self._files = files
        self._drop = FileDrop(files.add, label="Drop or choose files", multiple=True, whole_page=True)
        self._list = FileList(files.keep_only)
        self._question = pn.Column(sizing_mode="stretch_width")
        files.param.watch(self._show, "attempts")

    def __panel__(self) -> pn.Column:
        parts = self._drop, self._list, self._question, ReadingForm(self._files)
        return pn.Column(*parts, sizing_mode="stretch_width")

    def _show(self, _: object) -> None:
        attempts: Attempts = self._files.attempts
        self._drop.label = "Add files" if attempts.latest.files else "Drop or choose files"
        self._list.files = [[file.name, file in attempts.running.files] for file in attempts.latest.files]
        widgets = self._question_widgets(attempts.latest)
        if attempts.latest.separable:
            names = [file.name for file in attempts.latest.added]
            alone = pmui.Button(label=f"Use only {listed(names, 2)}", variant="outlined", **ROW)
            alone.on_click(lambda _: pn.state.execute(partial(self._files.keep_only, names)))
            widgets.append(alone)
        self._question[:] = widgets

    def _question_widgets(self, attempt: UploadAttempt) -> list[pn.viewable.Viewable]:
        error = attempt.error
        if isinstance(error, Incomplete):
            request = f"Received {listed(attempt.names)}. {error.request}"
            return [text(QUESTION, request, margin=(4, 0))]
        if not isinstance(error, Ambiguous):
            return []
        question = text(QUESTION, without_options(error.problem), margin=(4, 0))
        label = "Answer" if error.spans_keywords else error.keyword.replace("_", " ").capitalize()
        menu = pmui.Select(label=label, options={"Choose…": ""} | {c: c for c in error.candidates}, **ROW)

        async def answer(_: object) -> None:
            await self._files.answer(**error.answers.get(menu.value, {}))

        menu.param.watch(answer, "value")
        return [question] if error.keyword == "samples" else [question, menu]
