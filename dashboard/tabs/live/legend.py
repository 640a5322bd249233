"""The key to the items' labels, above the plots, with their agreement with the current clusters."""

import panel as pn
import panel_material_ui as pmui
import param

from dashboard.components.theme import markup, text
from dashboard.plots.labels import LabelStyles


class Legend(pn.viewable.Viewer):
    key = param.List(doc="A symbol, a colour and a text for each label.")

    def __init__(self) -> None:
        super().__init__()
        self._entries = text(align="center")
        self._agreement = text(sizing_mode=None, align="center", margin=(0, 16))
        self.colouring = pmui.Switch(
            label="Colour by label", size="small", width=135, margin=0, align="center"
        )
        self._row = pn.Row(sizing_mode="stretch_width", margin=(2, 10), visible=False)

    def __panel__(self) -> pn.Row:
        return self._row

    def list_labels(self, labels: LabelStyles | None) -> None:
        self.key, self._row.visible = labels.key if labels else [], labels is not None
        if labels:
            entry = '<span><i style="color: {1}">{0}</i> {2}</span>'
            entries = "".join(markup(entry, *parts) for parts in self.key)
            title = markup("<b>{}</b>", labels.groups.name or "Labels")
            self._entries.object = f'<div class="key">{title}{entries}</div>'
            if not self._row.objects:
                self._row[:] = [self._entries, self._agreement, self.colouring]

    def draw(self, agreement: float) -> None:
        template = '<div class="key" title="Adjusted Rand index of labels and current clusters">{}</div>'
        self._agreement.object = template.format(f"<b>ARI now {agreement:.2f}</b>")
