"""The choices that need no second reading of the files: patient, samples, sex, purity and drivers."""

from dataclasses import replace
from typing import Any

import panel as pn
import panel_material_ui as pmui

from dashboard.components.file_drop import FileDrop
from dashboard.sidebar.attempt import UploadAttempt, purity_text
from dashboard.sidebar.files import FilesInHand
from sampler.formats.assemble import cohort
from sampler.formats.text.choices import SEXES, Ambiguous, Choices
from sampler.formats.text.source import Upload

WIDE: dict[str, Any] = {"sizing_mode": "stretch_width", "margin": (10, 0, 4, 0)}
ROW = WIDE | {"size": "small"}
MOST_TICKED = 60
"""The samples in use start ticked, so that one click drops one, unless they would fill the sidebar."""


class ReadingForm(pn.viewable.Viewer):
    def __init__(self, files: FilesInHand) -> None:
        super().__init__()
        self._files = files
        self._unfold = pmui.Switch(visible=False, size="small", margin=(4, 0))
        self._form = pn.Column(visible=self._unfold.param.value, sizing_mode="stretch_width")
        self._shown = UploadAttempt()  # a copy, because an attempt is filled in as it is read
        files.param.watch(self._show, "attempts")

    def __panel__(self) -> pn.Column:
        return pn.Column(self._unfold, self._form, sizing_mode="stretch_width")

    def _show(self, _: object) -> None:
        attempt, shown = self._files.attempts.adjustable, self._shown
        if isinstance(attempt.error, Ambiguous):
            self._unfold.value |= attempt.error.keyword == "samples"
        # Until new choices have been accepted, the form stays as it was typed, so that it can be corrected.
        same_menus = attempt.records is shown.records and attempt.choices.patient == shown.choices.patient
        if same_menus and (attempt.source is shown.source or attempt is not self._files.attempts.running):
            return
        self._shown, records = replace(attempt), attempt.records
        self._form[:] = self._widgets(attempt) if records else []
        label = "Choose samples, sex and purity" if records and records.are_counts else "Choose dimensions"
        self._unfold.param.update(label=label, visible=records is not None)

    def _widgets(self, attempt: UploadAttempt) -> list[pn.viewable.Viewable]:
        records, choices, data = attempt.records, attempt.choices, attempt.source and attempt.source.data
        assert records is not None
        patient = choices.patient if choices.patient in records.patients else None
        available = cohort.of_patient(records, patient).samples
        in_use = [name for name in (data.samples if data else choices.samples or []) if name in available]
        ticked = in_use if len(in_use) <= MOST_TICKED or choices.samples else []
        purity = purity_text(data, in_use) if data else choices.purity or ""
        widgets: dict[str, Any] = {}
        if len(records.patients) > 1 and patient:
            widgets["patient"] = pmui.Select(label="Patient", options=records.patients, value=patient, **ROW)
            widgets["patient"].param.watch(self._change_patient, "value")
        widgets["samples"] = pmui.MultiChoice(
            label="Samples" if records.are_counts else "Dimensions",
            options=available,
            value=list(ticked),
            helper_text="None chosen: all" + (" but the matched normal" if records.matched_normals else ""),
            **WIDE,
        )
        if records.are_counts:
            sexes = {"Not given": ""} | {sex.capitalize(): sex for sex in SEXES}
            widgets["sex"] = pmui.Select(label="Sex", options=sexes, value=choices.sex or "", **ROW)
            hint = "One for all samples, or each as name=0.75. Empty it for the files' own."
            widgets["purity"] = pmui.TextAreaInput(
                label="Purity",
                value=purity,
                helper_text=hint,
                rows=1,
                max_rows=6,
                auto_grow=True,
                height=None,
                **ROW,
            )
        if "filter" in records.frame:
            label = "Keep variants that failed FILTER"
            widgets["keep_filtered"] = pmui.Checkbox(
                label=label, value=choices.keep_filtered, size="small", margin=0
            )

        async def apply(_: object) -> None:
            given = {name: widget.value for name, widget in widgets.items()}
            # What the form only shows of the files is no choice, and stays out of the copied command.
            if given["samples"] == ticked:
                given["samples"] = choices.samples
            if typed := given.get("purity"):
                chosen = typed != purity or choices.purity
                given["purity"] = ", ".join(filter(str.strip, typed.splitlines())) if chosen else None
            await self._files.adjust(
                **{name: value or getattr(Choices, name) for name, value in given.items()}
            )

        drivers = FileDrop(self._label_drivers, label="Label drivers from a list")
        return [*widgets.values(), pmui.Button(label="Apply", on_click=apply, **ROW), drivers]

    async def _change_patient(self, event: Any) -> None:
        await self._files.adjust(patient=event.new, samples=None, sex=None, purity=None)

    async def _label_drivers(self, uploads: list[Upload]) -> None:
        await self._files.adjust(drivers=uploads[0])
