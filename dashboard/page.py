"""The page for one browser tab: its parts, put together and set going."""

import panel as pn
import panel_material_ui as pmui
from bokeh.io import curdoc

from dashboard.chooser import DataChooser
from dashboard.expression import ExpressionBox
from dashboard.form import SettingsForm
from dashboard.frames import STARTING, Follower, FrameLoop
from dashboard.groups import GroupsTab
from dashboard.live import LiveTab
from dashboard.results import ResultsTab
from dashboard.session import Session, Source
from dashboard.theme import ASSETS, PAGE_STYLE, THEME, markup, text
from dashboard.transport import Transport
from dashboard.tune.tab import TuneTab
from dashboard.widgets import StatusLine
from sampler.data import Data
from sampler.settings import Settings


def page(data: Data | None = None, settings: Settings | None = None) -> pmui.Page:
    """The dashboard on these data, or on the tumour example."""
    pn.extension("tabulator")
    session = Session(settings or Settings())
    status = StatusLine(fields=STARTING, sizing_mode="stretch_width", margin=(0, 8, 0, 84))
    live = LiveTab(session)
    others: dict[str, Follower] = {
        "Results": ResultsTab(session),
        "Groups": GroupsTab(session),
        "Tune": TuneTab(session),
    }

    def first() -> Source:
        return Source.simulate("tumour") if data is None else Source(data, "From the command line")

    async def start() -> None:
        await session.load(first)

    FrameLoop(session, status, live, list(others.values())).start(curdoc())

    # A bare GET builds the page too, so sampling waits until a browser has loaded it.
    pn.state.onload(start)
    pn.state.on_session_destroyed(lambda _: session.close())

    sidebar = pn.Column(
        DataChooser(session),
        ExpressionBox(session),
        Transport(session),
        SettingsForm(session),
        sizing_mode="stretch_width",
        margin=(0, 14),
    )
    return pmui.Page(
        title="dpscope",
        logo=ASSETS / "logo.svg",
        favicon=ASSETS / "logo.svg",
        site_url="",
        header=[status],
        sidebar=[sidebar],
        main=[_problem(session), _tabs(session, live, others)],
        sidebar_width=316,
        busy_indicator=None,
        theme_config=THEME,
        sx=PAGE_STYLE,
    )


def _tabs(session: Session, live: LiveTab, others: dict[str, Follower]) -> pn.Column:
    slim = {"& .MuiTabs-root, & .MuiTab-root": {"minHeight": 42, "fontSize": 14}}
    tabs = pmui.Tabs(
        ("Live", live),
        *others.items(),
        sizing_mode="stretch_both",
        margin=(0, 6, 4, 6),
        sx=slim,
        min_height=590,
    )
    selection = pmui.Button(end_icon="close", variant="text", size="small", margin=(0, 8), visible=False)
    selection.on_click(lambda _: session.select(None))

    def switch(_: object) -> None:
        live.shown = live.toolbar.visible = tabs.active == 0
        for index, tab in enumerate(others.values(), 1):
            tab.shown = tabs.active == index

    def count(_: object) -> None:
        selected = 0 if session.selected is None else int(session.selected.sum())
        selection.param.update(label=f"{selected:,} selected", visible=selected > 0)

    tabs.param.watch(switch, "active")
    session.param.watch(count, "selected")
    beside_the_tabs = {"position": "absolute", "top": "11px", "right": "8px", "z-index": "1"}
    return pn.Column(
        tabs, pn.Row(selection, live.toolbar, styles=beside_the_tabs), sizing_mode="stretch_both"
    )


def _problem(session: Session) -> pn.pane.HTML:
    banner = text(visible=False, margin=(8, 10, 0, 10))

    def show(_: object) -> None:
        message = markup('<div class="problem" role="alert">{}</div>', session.problem)
        banner.param.update(object=message, visible=bool(session.problem))

    session.param.watch(show, "problem")
    return banner
