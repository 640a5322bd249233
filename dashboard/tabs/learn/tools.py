"""A bar of tools for a class: the truth, editing, the choice of plots, and large type."""

from functools import partial
from typing import Any

import panel as pn
import panel_material_ui as pmui
import param

from dashboard.app.session import Session, Source
from dashboard.components.media_query import MediaQuery
from dashboard.components.theme import WRAPS
from dashboard.components.widgets import SliderBox
from dashboard.sidebar.run_controls import RunControls
from dashboard.tabs.live.board import LARGE, LARGE_IN_SMALL_WINDOW, PLOTS, SMALL_WINDOW
from dashboard.tabs.live.editor import editable
from dashboard.tabs.live.tab import LiveTab

SMALL: dict[str, Any] = {"size": "small", "margin": 0, "align": "center"}
BAR = WRAPS | {"gap": "4px 12px"}


class Tools(pn.viewable.Viewer):
    opened = param.Boolean()

    def __init__(self, session: Session, live: LiveTab) -> None:
        super().__init__()
        self._session, self._live = session, live
        self._own_groups: Any = None
        self._bar = pn.Row(visible=False, sizing_mode="stretch_width", margin=(4, 10), styles=BAR)
        live.editor.param.watch(lambda event: event.new and self.param.update(opened=True), "active")

    def __panel__(self) -> pn.Row:
        return self._bar

    @param.depends("opened", watch=True)
    def _open(self) -> None:
        if not self._bar.objects:
            self._bar[:] = [*self._presenting(), self._truth(), *self._editing()]
        self._bar.visible = self.opened
        if not self.opened:
            self._live.editor.active, self._live.board.scale = False, 1

    def _presenting(self) -> list[Any]:
        board = self._live.board
        present = pmui.Switch(label="Present", width=90, **SMALL)
        small = MediaQuery(query=SMALL_WINDOW, width=0, margin=0, styles={"position": "absolute"})

        def enlarge(_: object) -> None:
            board.scale = (LARGE_IN_SMALL_WINDOW if small.matches else LARGE) if present.value else 1

        present.param.watch(enlarge, "value")
        small.param.watch(enlarge, "matches")
        board.param.watch(lambda event: present.param.update(value=event.new > 1), "scale")
        options = {label: name for name, label in PLOTS.items()}
        look = {"& button": {"py": "2px"}}
        plots = pmui.CheckButtonGroup.from_param(
            board.param.plots, options=options, label="", sx=look, **SMALL
        )
        # The sidebar is hidden in a presentation, so its run buttons are repeated here.
        buttons = RunControls(self._session).buttons()
        buttons.param.update(sizing_mode=None, width=290, align="center", visible=present.param.value)
        return [small, present, plots, buttons]

    def _truth(self) -> pmui.Switch:
        session, switch = self._session, pmui.Switch(label="Truth", width=76, **SMALL)

        def showing() -> bool:
            return session.groups is not None and session.groups is session.source.truth

        def apply_switch(_: object) -> None:
            if switch.value and not showing():
                self._own_groups, session.groups = session.groups, session.source.truth
            elif showing() and not switch.value:
                own = self._own_groups
                session.groups = None if own is None else own.reindex(session.source.data.ids)

        def update_switch(*_: object) -> None:
            if not showing():
                self._own_groups = None
            switch.param.update(value=showing(), disabled=not session.source or session.source.truth is None)

        switch.param.watch(apply_switch, "value")
        session.param.watch(update_switch, ["groups", "source"])
        update_switch()
        return switch

    def _editing(self) -> list[Any]:
        session, editor = self._session, self._live.editor
        possible, active = session.param.source.rx().rx.pipe(editable), editor.param.active
        switch = pmui.Switch.from_param(active, label="Edit points", width=108, visible=possible, **SMALL)
        error = SliderBox(
            label="Standard error", value=editor.error, span=(0.1, 20), log=True, visible=active
        )
        error.param.update(width=270, margin=0, align="center")
        error.param.watch(lambda event: editor.set_error(event.new), "value")
        editor.param.watch(lambda _: error.param.update(value=editor.error), "error")

        return [
            switch,
            error,
            pmui.Button(label="Undo all", variant="text", on_click=self.undo_edits, visible=active, **SMALL),
        ]

    async def undo_edits(self, _: object = None) -> None:
        """Simulate the example again. The labels on show stay, and so does a pause."""
        session = self._session
        edited, groups, own_groups = session.source, session.groups, self._own_groups
        simulate = partial(Source.simulate, edited.example, **edited.options)
        if await session.load(simulate, paused=session.status == "paused") and groups is not None:
            source = session.source
            session.groups = source.truth if groups is edited.truth else groups.reindex(source.data.ids)
            self._own_groups = own_groups
