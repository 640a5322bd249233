"""Users' own files: taking them in, asking what the reader cannot tell, and reading them another way."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import panel as pn
import panel_material_ui as pmui

from dashboard.app.session import Session, Source
from dashboard.components.theme import text
from sampler.errors import InputError
from sampler.formats import reading
from sampler.formats.assemble import cohort
from sampler.formats.assemble.files import Incomplete, Supplement, gather
from sampler.formats.layouts.records import Records
from sampler.formats.saved import is_saved
from sampler.formats.text.choices import SEXES, Ambiguous, Choices, listed
from sampler.formats.text.source import Upload

ROW: dict[str, Any] = {"size": "small", "sizing_mode": "stretch_width", "margin": (10, 0, 4, 0)}


@dataclass
class UploadAttempt:
    """One try at reading some files, and how far it got."""

    files: list[Upload] = field(default_factory=list)
    choices: Choices = field(default_factory=Choices)
    records: Records | None = None
    source: Source | None = None
    error: InputError | None = None

    def read(self, before: "UploadAttempt | None" = None) -> Source:
        try:
            self.records = self.records or self._gather(before or UploadAttempt())
            data = reading.assemble(self.records, self.choices)
            given = {k: getattr(v, "name", v) for k, v in vars(self.choices).items() if v}
            names = [file.name for file in self.files if file.name not in given.values()]
            self.source = Source(data, self.records.source, files=names, choices=given)
        except InputError as error:
            self.error = error
            raise
        return self.source

    def _gather(self, before: "UploadAttempt") -> Records:
        """New files replace the earlier ones, unless they correct a refused file or complete the set."""
        names = {file.name for file in self.files}
        kept = [file for file in before.files if file.name not in names]
        if not (before.error and kept and len(kept) + len(names) == len(before.files)):
            try:
                return gather(self.files, self.choices)
            except Incomplete as error:
                if not (kept and (isinstance(error, Supplement) or isinstance(before.error, Incomplete))):
                    raise
        self.files = [*kept, *self.files]
        self.choices = replace(before.choices, depth=None, variances=None, std_errors=None)
        return gather(self.files, self.choices)


class UploadBox(pn.viewable.Viewer):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._attempt = UploadAttempt()
        label, layout = "Drop or choose files", ROW | {"margin": (4, 0)}
        self.input = pmui.FileInput(
            label=label, uploaded_label=label, multiple=True, variant="outlined", **layout
        )
        self.input.param.watch(self._receive, "value")
        self._question = pn.Column(sizing_mode="stretch_width")
        self._unfold = pmui.Switch(visible=False, size="small", margin=(4, 0))
        self._form = pn.Column(visible=self._unfold.param.value, sizing_mode="stretch_width")
        self._offered: tuple[Records | None, str | None] = None, None
        session.param.watch(self._forget, "source")

    def __panel__(self) -> pn.Column:
        return pn.Column(self.input, self._question, self._unfold, self._form, sizing_mode="stretch_width")

    async def _receive(self, _: object) -> None:
        if not self.input.value:
            return
        uploads = list(map(Upload, self.input.filename, self.input.value))
        self.input.clear()
        if not any(map(is_saved, uploads)):
            await self._try(UploadAttempt(uploads), self._attempt)
        elif len(uploads) == 1:
            await self._session.load(partial(Source.load, uploads[0]))
        else:
            self._session.problem = "A saved run holds its own data. Give it alone."

    async def _try(self, attempt: UploadAttempt, before: UploadAttempt | None = None) -> None:
        self._attempt, self.input.loading = attempt, True
        try:
            await self._session.load(partial(attempt.read, before))
        finally:
            self.input.loading = False
        if attempt is self._attempt:
            self._show(attempt)

    def _show(self, attempt: UploadAttempt) -> None:
        error, records = attempt.error, attempt.records
        self._question[:] = self._question_widgets(attempt)
        if isinstance(error, Ambiguous):
            self._unfold.value |= error.keyword == "samples"
        # The form stays as it was typed, unless its menus have to change.
        if records is not self._offered[0] or attempt.choices.patient != self._offered[1]:
            self._offered = records, attempt.choices.patient
            self._form[:] = _options(records, attempt.choices, self._change) if records else []
            label = (
                "Choose samples, sex and purity" if records and records.are_counts else "Choose dimensions"
            )
            self._unfold.param.update(label=label, visible=records is not None)

    def _question_widgets(self, attempt: UploadAttempt) -> list[pn.viewable.Viewable]:
        error = attempt.error
        if isinstance(error, Incomplete):
            names = listed(file.name for file in attempt.files)
            return [text("<small>Received {}. Add what goes with it.</small>", names)]
        if not isinstance(error, Ambiguous):
            return []
        question = text('<small class="question">{}</small>', error.problem, margin=(4, 0))
        label = "Answer" if error.spans_keywords else error.keyword.replace("_", " ").capitalize()
        menu = pmui.Select(label=label, options={"Choose…": ""} | {c: c for c in error.candidates}, **ROW)

        async def answer(_: object) -> None:
            await self._change(**error.answers.get(menu.value, {}))

        menu.param.watch(answer, "value")
        return [question] if error.keyword == "samples" else [question, menu]

    async def _change(self, **changes: Any) -> None:
        last = self._attempt
        await self._try(UploadAttempt(last.files, replace(last.choices, **changes), last.records))

    def _forget(self, _: object) -> None:
        if self._session.source is not self._attempt.source:
            self._attempt = UploadAttempt()
            self._show(self._attempt)


def _options(
    records: Records, choices: Choices, change: Callable[..., Awaitable]
) -> list[pn.viewable.Viewable]:
    """The choices that need no second reading of the files."""
    known = choices.patient if choices.patient in records.patients else None
    available = cohort.of_patient(records, known).samples
    samples = pmui.MultiChoice(
        label="Samples" if records.are_counts else "Dimensions",
        options=available,
        value=[name for name in choices.samples or [] if name in available],
        helper_text="None chosen: all" + (" but the matched normal" if records.matched_normals else ""),
        sizing_mode=ROW["sizing_mode"],
        margin=ROW["margin"],
    )
    widgets: dict[str, Any] = {"samples": samples}
    if len(records.patients) > 1 and known:
        patient = pmui.Select(label="Patient", options=records.patients, value=known, **ROW)

        async def another(_: object) -> None:
            await change(patient=patient.value, samples=None, sex=None, purity=None)

        patient.param.watch(another, "value")
        widgets = {"patient": patient} | widgets
    if records.are_counts:
        sexes = {"Not given": ""} | {sex.capitalize(): sex for sex in SEXES}
        widgets["sex"] = pmui.Select(label="Sex", options=sexes, value=choices.sex or "", **ROW)
        hint = "One for all samples, or one for each: 0.9, 0.75"
        widgets["purity"] = pmui.TextInput(
            label="Purity", value=choices.purity or "", helper_text=hint, **ROW
        )
    if "filter" in records.frame:
        label = "Keep variants that failed FILTER"
        widgets["keep_filtered"] = pmui.Checkbox(
            label=label, value=choices.keep_filtered, size="small", margin=0
        )

    async def apply(_: object) -> None:
        await change(**{name: widget.value or None for name, widget in widgets.items()})

    return [*widgets.values(), pmui.Button(label="Apply", on_click=apply, **ROW), _drivers_input(change)]


def _drivers_input(change: Callable[..., Awaitable]) -> pmui.FileInput:
    label = "Label drivers from a list"
    chooser = pmui.FileInput(label=label, uploaded_label=label, variant="outlined", **ROW)

    async def receive(_: object) -> None:
        if chooser.value:
            drivers = Upload(chooser.filename, chooser.value)
            chooser.clear()
            await change(drivers=drivers)

    chooser.param.watch(receive, "value")
    return chooser
