"""The row of tabs, and the tools that stand beside it."""

import panel as pn
import panel_material_ui as pmui

from dashboard.app.frames import FollowingTab
from dashboard.app.session import Session
from dashboard.tabs.learn.guide import Guide
from dashboard.tabs.learn.tools import Tools
from dashboard.tabs.live.tab import LiveTab

SCROLLS = {"overflow": "hidden auto", "min-height": "0", "min-width": "0"}
"""A tab that needs more height than the window has scrolls under the row of tabs."""
NARROW = "@container (max-width: 1010px) {{ :host {{ {} }} }}"
"""Where the tabs, the selection and the Live tab's toolbar do not fit abreast, the toolbar goes below."""
BESIDE_THE_TABS = ":host { position: absolute; top: 11px; right: 8px; z-index: 1; }"
BELOW_THE_TABS = NARROW.format("top: 52px;")
ROOM_FOR_THE_TOOLBAR = NARROW.format("margin-top: 36px !important;")
SELECTION_ABOVE = NARROW.format("position: absolute; top: -38px; right: 0; white-space: nowrap;")


def tab_bar(session: Session, live: LiveTab, guide: Guide, others: dict[str, FollowingTab]) -> pn.Column:
    slim: dict[str, dict] = {
        "& .MuiTabs-root, & .MuiTab-root": {"minHeight": 42, "minWidth": 0, "fontSize": 14}
    }
    slim["& .MuiTab-root"] = {"px": "11px"}
    tools = Tools(session, live)
    teach = pmui.Toggle.from_param(tools.param.opened, label="Teach", size="small", variant="outlined")
    live.toolbar.append(teach)
    teach.param.update(margin=(0, 2, 0, 4), sx={"py": "3px"})
    holders = {name: pn.Column(sizing_mode="stretch_both", styles=SCROLLS) for name in others}
    first = pn.Column(tools, live, sizing_mode="stretch_both", styles=SCROLLS)
    first.stylesheets = [ROOM_FOR_THE_TOOLBAR]
    tabs = pmui.Tabs(
        ("Live", first),
        *holders.items(),
        sizing_mode="stretch_both",
        margin=(0, 6, 4, 6),
        sx=slim,
        min_height=360,
    )
    selection = pmui.Button(end_icon="close", variant="text", size="small", margin=(0, 8), visible=False)
    selection_place = pn.Row(selection, stylesheets=[SELECTION_ABOVE])
    selection.on_click(lambda _: session.select(None))

    def switch(_: object) -> None:
        live.shown = live.toolbar.visible = tabs.active == 0
        for index, (name, tab) in enumerate(others.items(), 1):
            tab.shown = tabs.active == index
            if tab.shown and not holders[name].objects:  # The first paint does not wait for other tabs.
                holders[name].append(tab)

    def count(_: object) -> None:
        selected = 0 if session.selected is None else int(session.selected.sum())
        selection.param.update(label=f"{selected:,} selected", visible=selected > 0)

    def go_to_lesson(_: object) -> None:
        if guide.lesson:
            tabs.active = ["Live", *others].index(guide.lesson.tab)

    guide.param.watch(go_to_lesson, "lesson")
    guide.param.watch(lambda _: tabs.param.update(active=len(others)), "completed")
    tabs.param.watch(switch, "active")
    session.param.watch(count, "selected")
    row = pn.Row(selection_place, live.toolbar, stylesheets=[BESIDE_THE_TABS, BELOW_THE_TABS])
    area = pn.Column(tabs, row, sizing_mode="stretch_both", styles={"container-type": "inline-size"})
    return pn.Column(guide, area, sizing_mode="stretch_both")
