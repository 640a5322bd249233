"""The page for one browser tab: its parts, put together and set going."""

import panel as pn
import panel_material_ui as pmui
from bokeh.io import curdoc

from dashboard.app import address
from dashboard.app.frames import STARTING, FollowingTab, FrameLoop
from dashboard.app.length import to_repeat
from dashboard.app.session import Session, Source
from dashboard.app.tab_bar import tab_bar
from dashboard.app.visit import attend
from dashboard.components.private_hooks import keep_stylesheets_local
from dashboard.components.theme import ASSETS, PAGE_STYLE, THEME, markup, table_stylesheets, text
from dashboard.components.widgets import BrowserWindow, Connection, StatusLine
from dashboard.sidebar.chooser import DataChooser
from dashboard.sidebar.expression import ExpressionBox
from dashboard.sidebar.files import FilesInHand
from dashboard.sidebar.form import SettingsForm
from dashboard.sidebar.run_controls import RunControls
from dashboard.tabs.groups.tab import GroupsTab
from dashboard.tabs.learn.guide import Guide
from dashboard.tabs.learn.tab import LearnTab
from dashboard.tabs.live.tab import LiveTab
from dashboard.tabs.results.tab import ResultsTab
from dashboard.tabs.tree.tab import TreeTab
from dashboard.tabs.tune.tab import TuneTab
from sampler.settings import Settings

DIMMED_WHILE_STALE = {"opacity": "var(--tabs-opacity, 1)", "transition": "opacity 0.15s"}
"""The status line sets the variable."""


def page(given: Source | None = None, settings: Settings | None = None) -> pmui.Page:
    """The dashboard on the tab's earlier run, the example in its address, the data given, or the tumour."""
    pn.extension("tabulator")
    keep_stylesheets_local(document := curdoc())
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
    connection, files = Connection(width=0, margin=0), FilesInHand(session)

    def keep_address(*_: object) -> None:
        if session.run is not None:
            window.query = address.query(session.source, to_repeat(session.run.snapshot()))

    session.param.watch(keep_address, ["source", "settings", "status"])
    session.param.watch(lambda asked: window.save_file(*asked.new), "download", onlychanged=False)
    FrameLoop(session, status, live, list(others.values())).start(document)
    attend(document, connection, session, files, given)

    tabs = tab_bar(session, live, guide, others)
    tabs.styles = tabs.styles | DIMMED_WHILE_STALE
    sidebar = pn.Column(
        DataChooser(session, files),
        ExpressionBox(session),
        RunControls(session),
        SettingsForm(session),
        sizing_mode="stretch_width",
        margin=(0, 14),
    )
    whole = pmui.Page(
        title="dpscope",
        logo=ASSETS / "logo.svg",
        favicon=ASSETS / "logo.svg",
        site_url="",
        header=[status, window, connection, table_stylesheets()],
        sidebar=[sidebar],
        main=[_problem(session), tabs],
        sidebar_width=316,
        sidebar_open=live.board.param.scale.rx() == 1,
        busy_indicator=None,
        theme_config=THEME,
        sx=PAGE_STYLE,
    )
    window.dark = whole.param.dark_theme
    return whole


def _problem(session: Session) -> pn.pane.HTML:
    banner = text(visible=False, margin=(8, 10, 0, 10))

    def show(_: object) -> None:
        message = markup('<div class="problem" role="alert">{}</div>', session.problem)
        banner.param.update(object=message, visible=bool(session.problem))

    session.param.watch(show, "problem")
    return banner
