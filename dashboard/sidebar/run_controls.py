"""Run, Pause, Step, Restart and the speed."""

import panel as pn
import panel_material_ui as pmui

from dashboard.app.session import PACES, Session
from dashboard.components.theme import heading


class RunControls(pn.viewable.Viewer):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session

    def buttons(self) -> pn.Row:
        status = self._session.param.status.rx()
        moving = status.rx.in_(("selecting", "compiling", "running"))
        halted = status.rx.in_(("paused", "failed"))
        return pn.Row(
            self._button("Run", "play_arrow", "resume", disabled=halted.rx.not_(), variant="contained"),
            self._button("Pause", "pause", "pause", disabled=moving.rx.not_()),
            self._button("Step", "skip_next", "step", disabled=status.rx.in_(("finished", "failed"))),
            self._button("Restart", "replay", "restart"),
            sizing_mode="stretch_width",
            styles={"gap": "4px"},
        )

    def __panel__(self) -> pn.Column:
        speed = pmui.DiscreteSlider.from_param(
            self._session.param.pace,
            label="Speed",
            options={f"{pace:,} a second" if pace else "flat out": pace for pace in PACES},
            size="small",
            sizing_mode="stretch_width",
            margin=(8, 0, 0, 0),
            sx={"& .MuiSlider-root": {"py": "8px"}, "& label": {"fontSize": 13}},
        )
        return pn.Column(heading("Sampler"), self.buttons(), speed, sizing_mode="stretch_width")

    def _button(self, label: str, icon: str, command: str, **options: object) -> pmui.Button:
        return pmui.Button(
            label=label,
            icon=icon,
            on_click=lambda _: self._session.command(command),
            size="small",
            sizing_mode="stretch_width",
            margin=0,
            sx={"minWidth": 0, "px": "4px", "& .MuiButton-startIcon": {"mr": "2px"}},
            **({"variant": "outlined"} | options),
        )
