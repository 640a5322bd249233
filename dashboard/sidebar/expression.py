"""Gene signatures: a line in the sidebar, and a dialog that turns expression into measurements."""

from collections.abc import Callable
from functools import partial
from typing import Any

import panel as pn
import panel_material_ui as pmui

from dashboard.app.background import Background
from dashboard.app.download import download_button
from dashboard.app.session import Session, Source
from dashboard.components.file_drop import FileDrop
from dashboard.components.theme import Card, markup, text
from dashboard.plots.mean_sd import mean_sd
from dashboard.plots.style import INK
from sampler.errors import InputError
from sampler.formats.expression import FILE_NAMES, Experiment, read_experiment, read_signatures, texts
from sampler.formats.text.source import Upload
from sampler.signatures import example
from sampler.signatures.scale import SCALES
from sampler.signatures.summary import MIN_CONTROLS, Summary, summarise

Inputs = tuple[Experiment, dict[str, list[str]]]

FILES = {
    "Expression matrix": "A row for each gene, a column for each sample.",
    "Gene lists": "Signature and gene, GMT, or plain lists.",
    "Sample table": "Each sample's name and group.",
}
INVITATION = (
    "Give the three files, or try the example. Each sample gets each signature's mean and its variance."
)
PLOTS = {
    "before": ("As given", "Each point is a gene. The line is the running median."),
    "after": ("After the transform", "A level line means that the variance no longer follows the mean."),
}
MOST_PRESELECTED = 12
ROW: dict[str, Any] = {"size": "small", "sizing_mode": "stretch_width", "margin": (10, 0, 2, 0)}


class ExpressionBox(pn.viewable.Viewer):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._dialog: SignatureDialog | None = None
        button = pmui.Button(label="From gene expression…", variant="text", on_click=self._open, **ROW)
        button.param.update(margin=0, sx={"padding": 0})
        self._box = pn.Column(button, sizing_mode="stretch_width")

    def __panel__(self) -> pn.Column:
        return self._box

    def _open(self, _: object) -> None:
        if self._dialog is None:
            self._dialog = SignatureDialog(self._session)
            self._box.append(self._dialog.window)
        self._dialog.window.open = True


class SignatureDialog:
    def __init__(self, session: Session) -> None:
        self._session, self._title = session, ""
        self._files: dict[str, list[Upload]] = {}
        self._inputs: Inputs | None = None
        self._summary: Summary | None = None
        self._background: Background[Any] = Background()

        self._captions = {role: text("<small>{}</small>", hint) for role, hint in FILES.items()}
        self._control = pmui.Select(label="Control group", options={"Choose…": ""}, **ROW)
        self._chosen = pmui.MultiChoice(label="Signatures", sizing_mode="stretch_width", margin=ROW["margin"])
        self._scale = pmui.Select(label="Scale of the values", options=list(SCALES), **ROW)
        self._transform = pmui.Switch(label="Stabilise the variance (vsn)", value=True, **ROW)
        choices = self._control, self._chosen, self._scale, self._transform
        for widget in choices:
            widget.param.watch(self._change, "value")
        form = pn.Column(width=270, margin=(0, 14, 0, 6))
        for role, caption in self._captions.items():
            box = FileDrop(
                partial(self._receive, role), label=role, multiple=role == "Gene lists", margin=ROW["margin"]
            )
            form.extend([box, caption])
        form.append(
            pmui.Button(label="Try a simulated example", variant="text", on_click=self._simulate, **ROW)
        )
        form.extend(choices)

        self._pictures = pn.Row(sizing_mode="stretch_width", height=300)
        self._notes = text(margin=8, styles={"max-height": "150px", "overflow-y": "auto"})
        small = {"size": "small", "margin": 4}
        downloads = [
            download_button(
                session, name, name, partial(self._file, name), with_patient=False, variant="outlined"
            )
            for name in FILE_NAMES
        ]
        cluster = pmui.Button(label="Cluster the samples", on_click=self._cluster, **small)
        self._actions = pn.Row(*downloads, pn.HSpacer(), cluster, sizing_mode="stretch_width")
        outcome = pn.Column(self._pictures, self._notes, self._actions, sizing_mode="stretch_width")
        self.window = pmui.Dialog(
            pn.Row(form, outcome, sizing_mode="stretch_width", margin=(0, 0, 8, 0)),
            title="Gene signatures",
            title_variant="h6",
            open=True,
            sx={"& .MuiDialog-paper": {"backgroundImage": "none"}, "& [aria-label=close]": {"color": INK}},
            show_close_button=True,
            close_on_click=True,
            width_option="lg",
            sizing_mode="stretch_width",
            margin=0,
        )
        self._say(INVITATION)

    async def _receive(self, role: str, uploads: list[Upload]) -> None:
        self._files[role], self._inputs = uploads, None
        self._background.forget()
        names = ", ".join(file.name for file in self._files[role])
        self._captions[role].object = markup("<small>Received {}.</small>", names)
        if needed := [other.lower() for other in FILES if other not in self._files]:
            self._say(f"Now add the {' and the '.join(needed)}.")
            return
        [matrix], lists, [samples] = map(self._files.__getitem__, FILES)
        await self._read(lambda: (read_experiment(matrix, samples), read_signatures(lists)), matrix.name)

    async def _simulate(self, _: object) -> None:
        def read() -> Inputs:
            study = example.simulate()
            notes = ("Simulated: 3,000 genes in healthy controls and three diseases.",)
            return Experiment(study.expression, study.groups.to_frame(), notes), study.signatures

        self._files.clear()
        for role, hint in FILES.items():
            self._captions[role].object = markup("<small>{}</small>", hint)
        await self._read(read, "simulated expression", example.CONTROL)

    async def _read(self, read: Callable[[], Inputs], title: str, control: str = "") -> None:
        self._inputs = None
        if not (inputs := await self._work("Reading…", read)):
            return
        samples, names = inputs[0].samples, list(inputs[1])
        options: dict[str, Any] = {"Choose…": ""}
        for column in samples:
            sizes = samples[column].value_counts()
            prefix = f"{column}: " if samples.shape[1] > 1 else ""
            options |= {f"{prefix}{name}": (name, column) for name in sizes.index[sizes >= MIN_CONTROLS]}
        self._control.param.update(options=options, value=options.get(control, ""))
        self._chosen.param.update(options=names, value=names if len(names) <= MOST_PRESELECTED else [])
        self._scale.value = "auto"
        self._inputs, self._title = inputs, f"Signatures in {title}"
        await self._summarise()

    def _change(self, _: object) -> None:
        self._scale.disabled = not self._transform.value
        if self._inputs:
            pn.state.execute(self._summarise)

    async def _summarise(self) -> None:
        if self._inputs is None:
            return
        study, signatures = self._inputs
        self._background.forget()
        if not (self._control.value and self._chosen.value):
            ask = f"Choose the signatures, and a control group of at least {MIN_CONTROLS} samples."
            self._say(ask, *study.notes)
            return
        control, column = self._control.value
        lists = {name: signatures[name] for name in self._chosen.value}
        options = {"transform": self._transform.value, "scale": self._scale.value, "notes": study.notes}
        work = partial(summarise, study.expression, lists, study.samples[column], control, **options)
        if summary := await self._work("Summarising…", work):
            self._say(*summary.data.notes, summary=summary)

    async def _work[T](self, doing: str, compute: Callable[[], T]) -> T | None:
        """The answer, or None if the input is refused or has changed meanwhile."""
        self._say(doing)
        try:
            return await self._background.run(compute)
        except InputError as error:
            self._refuse(str(error))
            return None

    def _say(self, *notes: str, summary: Summary | None = None) -> None:
        self._summary = summary
        self._notes.object = markup('<div class="summary">{}</div>' * len(notes), *notes)
        self._pictures.visible = self._actions.visible = summary is not None
        if summary:
            self._pictures[:] = [
                Card(title, pn.pane.Bokeh(mean_sd(name, genes), sizing_mode="stretch_both"), caption=caption)
                for name, (title, caption) in PLOTS.items()
                if (genes := getattr(summary, name)) is not None
            ]

    def _refuse(self, problem: str) -> None:
        self._notes.object = markup('<div class="problem" role="alert">{}</div>', problem)

    async def _cluster(self, _: object) -> None:
        if not (summary := self._summary):
            return
        source = Source(summary.data, self._title)
        if await self._session.load(lambda: source):
            self._session.groups, self.window.open = summary.groups, False
        elif self._session.problem:
            self._refuse(self._session.problem)

    def _file(self, name: str) -> str:
        assert self._summary is not None, "the buttons are hidden until there is a summary"
        return texts(self._summary)[name]
