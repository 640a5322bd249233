"""Users' own files: two matrices, told apart by their names or by asking."""

import re

import panel as pn
import panel_material_ui as pmui

import sampler
from dashboard.session import Session, Source
from dashboard.theme import text
from sampler.formats.files import ROLES_BY_FILE_NAME
from sampler.formats.source import Upload

ROLES = {
    "Variant reads": "alt",
    "Total depth": "depth",
    "Values": "values",
    "Variances": "variances",
    "Standard errors": "std_errors",
}
PARTNERS = {"depth": "alt", "variances": "values", "std_errors": "values"}
"""Each keyword of `sampler.read`, and the file that goes with it."""
UNKNOWN = "unknown"
EXPECTED = "variant reads with total depth, or values with their variances or standard errors."


def roles_of(names: list[str]) -> list[str]:
    """What each file holds, if exactly one name says so. "var" and "errors" say nothing."""
    said = [
        (name, role)
        for name in names
        for role, pattern in ROLES_BY_FILE_NAME.items()
        if re.search(pattern, re.sub(r"[\W_]+", " ", name.lower()))
    ]
    if len(said) != 1:
        return [UNKNOWN] * len(names)
    [(companion, role)] = said
    return [role if name == companion else PARTNERS[role] for name in names]


class UploadBox(pn.viewable.Viewer):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._files: list[Upload] = []
        self._menus: list[pmui.Select] = []
        label = "Drop or choose two files"
        layout = {"size": "small", "sizing_mode": "stretch_width", "margin": (4, 0)}
        self.input = pmui.FileInput(
            label=label, uploaded_label=label, multiple=True, variant="outlined", **layout
        )
        self.input.param.watch(self._receive, "value")
        self._load = pmui.Button(label="Load", on_click=self._read, **layout)
        self._questions = pn.Column(sizing_mode="stretch_width")

    def __panel__(self) -> pn.Column:
        return pn.Column(self.input, self._questions, sizing_mode="stretch_width")

    async def _receive(self, _: object) -> None:
        if not self.input.value:
            return
        uploads = list(map(Upload, self.input.filename, self.input.value))
        self.input.clear()
        if len(uploads) > 2:
            self._session.problem = f"{len(uploads)} files were given. Give two: {EXPECTED}"
            return
        # A single file joins the one before it, or replaces its namesake after a correction.
        self._files = [*(file for file in self._files if file.name != uploads[0].name), *uploads][-2:]
        self._menus = [_question(role) for role in roles_of([file.name for file in self._files])]
        self._session.problem = ""
        self._ask()
        if self._pair():
            await self._read()

    def _ask(self) -> None:
        if len(self._files) == 1:
            self._questions[:] = [
                text("<small>Received {}. Now add its partner.</small>", self._files[0].name)
            ]
            return
        names = [text("<small>{}</small>", file.name) for file in self._files]
        self._questions[:] = [names[0], self._menus[0], names[1], self._menus[1], self._load]

    def _pair(self) -> tuple[Upload, str, Upload] | None:
        held = {menu.value: file for file, menu in zip(self._files, self._menus, strict=True)}
        return next(((held[a], b, held[b]) for b, a in PARTNERS.items() if a in held and b in held), None)

    async def _read(self, _: object = None) -> None:
        pair = self._pair()
        if pair is None:
            self._session.problem = f"Say what each file holds: {EXPECTED}"
            return
        first, keyword, second = pair
        title = f"{first.name} with {keyword.replace('std_', 'standard ')} from {second.name}"
        self._load.loading = True
        try:
            if await self._session.load(lambda: Source(sampler.read(first, **{keyword: second}), title)):
                self._files, self._menus, self._questions[:] = [], [], []
        finally:
            self._load.loading = False


def _question(role: str) -> pmui.Select:
    return pmui.Select(
        label="This file holds",
        options={"Choose…": UNKNOWN} | ROLES,
        value=role,
        size="small",
        sizing_mode="stretch_width",
        margin=(10, 0, 4, 0),
    )
