"""The page for one browser tab: its parts, put together and set going."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import panel as pn
import panel_material_ui as pmui
from bokeh.io import curdoc

from dashboard.app import address
from dashboard.app.frames import STARTING, FollowingTab, FrameLoop
from dashboard.app.session import Session, Source
from dashboard.app.tab_bar import tab_bar
from dashboard.components.private_hooks import collect_failed_writes
from dashboard.components.theme import ASSETS, PAGE_STYLE, THEME, markup, table_stylesheets, text
from dashboard.components.widgets import BrowserWindow, StatusLine
from dashboard.sidebar.chooser import DataChooser
from dashboard.sidebar.expression import ExpressionBox
from dashboard.sidebar.form import SettingsForm
from dashboard.sidebar.run_controls import RunControls
from dashboard.tabs.groups.tab import GroupsTab
from dashboard.tabs.learn.guide import Guide
from dashboard.tabs.learn.tab import LearnTab
from dashboard.tabs.live.tab import LiveTab
from dashboard.tabs.results.tab import ResultsTab
from dashboard.tabs.tree.tab import TreeTab
from dashboard.tabs.tune.tab import TuneTab
from sampler.errors import InputError
from sampler.settings import Settings


def page(given: Source | None = None, settings: Settings | None = None) -> pmui.Page:
    """The dashboard on the example in its address, or on the data given, or on the tumour."""
    pn.extension("tabulator")
    session = Session(settings or Settings())
    status = StatusLine(fields=STARTING, sizing_mode="stretch_width", margin=(0, 8, 0, 84))
    live = LiveTab(session)
    guide = Guide(session, live)
    others: dict[str, FollowingTab] = {
        "Results": ResultsTab(session),
        "Tree": TreeTab(session),
        "Groups": GroupsTab(session),
        "Tune": TuneTab(session),
        "Learn": LearnTab(guide),
    }
    window = BrowserWindow(
        type_scale=live.board.param.scale,
        key=live.legend.param.key,
        width=0,
        margin=0,
    )
    arguments, document = pn.state.session_args, curdoc()

    async def start() -> None:
        context: Any = document.session_context
        collect_failed_writes(context.session)
        await open_address(session, arguments, given)

    def keep_address(*_: object) -> None:
        assert session.run is not None
        window.query = address.query(session.source, session.run.snapshot().asked)

    session.param.watch(keep_address, ["source", "settings"])
    FrameLoop(session, status, live, list(others.values())).start(document)

    # A bare GET builds the page too, so sampling waits until a browser has loaded it.
    pn.state.onload(start)
    pn.state.on_session_destroyed(lambda _: session.close())

    sidebar = pn.Column(
        DataChooser(session),
        ExpressionBox(session),
        RunControls(session),
        SettingsForm(session),
        sizing_mode="stretch_width",
        margin=(0, 14),
    )
    return pmui.Page(
        title="dpscope",
        logo=ASSETS / "logo.svg",
        favicon=ASSETS / "logo.svg",
        site_url="",
        header=[status, window, table_stylesheets()],
        sidebar=[sidebar],
        main=[_problem(session), tab_bar(session, live, guide, others)],
        sidebar_width=316,
        sidebar_open=live.board.param.scale.rx() == 1,
        busy_indicator=None,
        theme_config=THEME,
        sx=PAGE_STYLE,
    )


async def open_address(session: Session, arguments: Mapping[str, list[bytes]], given: Source | None) -> None:
    """Open what the address asks for. If it is refused, say why, and open the page without it."""

    def source(link: address.Link) -> Source:
        if link.example or given is None:
            return Source.simulate(link.example or "tumour", **link.options)
        return given

    try:
        link = address.parse(arguments)
        if await session.load(partial(source, link), link.settings) or not arguments:
            return
        problem = session.problem
    except InputError as error:
        problem = str(error)
    if problem and await session.load(partial(source, address.parse({}))):
        session.problem = f"The address was not followed. {problem}"


def _problem(session: Session) -> pn.pane.HTML:
    banner = text(visible=False, margin=(8, 10, 0, 10))

    def show(_: object) -> None:
        message = markup('<div class="problem" role="alert">{}</div>', session.problem)
        banner.param.update(object=message, visible=bool(session.problem))

    session.param.watch(show, "problem")
    return banner
