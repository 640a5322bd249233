"""The key above the plots: the backgrounds, and the items' labels with their agreement with the clusters."""

from collections.abc import Collection

import panel as pn
import panel_material_ui as pmui
import param

from dashboard.components.theme import markup, text
from dashboard.plots.labels import LabelStyles
from dashboard.plots.style import BACKGROUND_COLOURS
from sampler.models.backgrounds import Background

Entry = tuple[str, str, str]


class Legend(pn.viewable.Viewer):
    key = param.List(doc="A symbol, a colour and a text for each label and each background.")

    def __init__(self) -> None:
        super().__init__()
        self._entries = text(align="center")
        self._agreement = text(sizing_mode=None, align="center", margin=(0, 16))
        self.colouring = pmui.Switch(
            label="Colour by label", size="small", width=135, margin=0, align="center"
        )
        self._row = pn.Row(sizing_mode="stretch_width", margin=(2, 10), visible=False)
        self._backgrounds = text(margin=(2, 10), visible=False)
        self._label_key: list[Entry] = []
        self._background_key: list[Entry] = []

    def __panel__(self) -> pn.Column:
        return pn.Column(self._row, self._backgrounds, sizing_mode="stretch_width")

    def list_backgrounds(self, kinds: Collection[Background]) -> None:
        self._background_key = [("●", BACKGROUND_COLOURS[kind], kind.title) for kind in kinds]
        self.key = self._label_key + self._background_key
        listed = _listed(
            "In no cluster" if Background.OUTLIER in kinds else "In no clone", self._background_key
        )
        self._backgrounds.param.update(object=listed, visible=bool(self._background_key))

    def list_labels(self, labels: LabelStyles | None) -> None:
        self._label_key, self._row.visible = labels.key if labels else [], labels is not None
        self.key = self._label_key + self._background_key
        if labels:
            self._entries.object = _listed(labels.groups.name or "Labels", labels.key)
            if not self._row.objects:
                self._row[:] = [self._entries, self._agreement, self.colouring]

    def draw(self, agreement: float) -> None:
        template = '<div class="key" title="Adjusted Rand index of labels and current clusters">{}</div>'
        self._agreement.object = template.format(f"<b>ARI now {agreement:.2f}</b>")


def _listed(title: object, key: list[Entry]) -> str:
    entries = "".join(markup('<span><i style="color: {1}">{0}</i> {2}</span>', *entry) for entry in key)
    return f'<div class="key">{markup("<b>{}</b>", title)}{entries}</div>'
