import queue
import re
import signal
import threading
import urllib.request

import panel as pn
import psutil
import pytest
from playwright.sync_api import expect
from tornado.ioloop import IOLoop

from dashboard.app import keeping
from dashboard.app.page import page
from dashboard.app.session import Source
from sampler.simulate import EXAMPLES
from tests.sampler.formats.samples import FOLDER


def chain_threads():
    return {thread for thread in threading.enumerate() if thread.name.startswith("dpscope-chain")}


@pytest.fixture
def url_in_this_process():
    options = {"check_unused_sessions_milliseconds": 200, "unused_session_lifetime_milliseconds": 4000}
    loop = IOLoop(make_current=False)
    started = queue.Queue()

    def run():
        server = pn.serve(page, address="127.0.0.1", loop=loop, show=False, start=False, **options)
        server.start()
        started.put(server)
        loop.start()

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    yield f"http://localhost:{started.get(timeout=120).port}"
    loop.add_callback(loop.stop)
    thread.join()


def test_threads_start_with_a_tab_and_end_with_a_reload_or_its_closing(visit, url_in_this_process):
    others = chain_threads()
    urllib.request.urlopen(url_in_this_process).close()
    assert chain_threads() <= others

    dashboard = visit(url_in_this_process)
    dashboard.set("Iterations", 10**9)
    expect(dashboard.field("iteration")).to_contain_text("of 1,000,000,000")
    first = chain_threads() - others
    assert len(first) == 2

    expect(dashboard.page).to_have_url(re.compile("iterations=1000000000"))
    reached = dashboard.iteration()
    dashboard.page.reload()
    expect(dashboard.field("iteration")).to_contain_text("of 1,000,000,000")
    assert dashboard.iteration() >= reached
    dashboard.eventually(lambda: not chain_threads() & first)
    assert len(chain_threads() - others) == 2
    dashboard.page.close()
    dashboard.eventually(lambda: chain_threads() <= others)


NOTE_THE_SOCKET = """{
    const send = WebSocket.prototype.send
    WebSocket.prototype.send = function (data) { window.socket = this; send.call(this, data) }
}"""


def test_a_tab_returns_to_its_run_and_warns_if_it_could_not(visit, url_in_this_process, monkeypatch):
    dashboard = visit(
        f"{url_in_this_process}/?example=traits", lambda tab: tab.add_init_script(NOTE_THE_SOCKET)
    )
    tab, summary = dashboard.page, dashboard.page.locator(".account summary")
    tab.get_by_role("button", name="Toggle theme").click()
    dashboard.upload(FOLDER / "diagnosis.tsv")
    expect(summary).to_contain_text("1 sample")
    dashboard.set("Iterations", "2,500")
    dashboard.upload(FOLDER / "relapse.tsv")
    expect(summary).to_contain_text("2 samples")
    expect(dashboard.field("iteration")).to_have_text("2,500 of 2,500")
    dashboard.set("Iterations", 2_400)
    expect(dashboard.field("length")).to_have_text("already past 2,400")
    expect(tab.get_by_role("textbox", name="Iterations")).to_have_value("2500")
    expect(tab).to_have_url(f"{url_in_this_process}/?theme=dark")

    with dashboard.cut_off(), tab.expect_event("load"):  # The page reloads itself.
        tab.evaluate("socket.close()")
        expect(dashboard.field("state")).to_have_text("Connection lost")
    expect(dashboard.field("state")).to_have_text("Finished")
    expect(dashboard.field("iteration")).to_have_text("2,500 of 2,500")
    expect(tab.get_by_role("button", name="Remove relapse.tsv")).to_be_visible()
    expect(dashboard.field("counted")).to_have_text("clusters found")
    tab.get_by_role("tab", name="Results").click()
    expect(
        tab.get_by_text(f"{dashboard.field('clusters').inner_text()} clusters", exact=True)
    ).to_be_visible()

    def warns():
        return tab.evaluate("!dispatchEvent(new Event('beforeunload', {cancelable: true}))")

    assert not warns()
    monkeypatch.setattr(keeping, "MOST_BYTES", 0)
    dashboard.eventually(warns)


def test_the_menu_and_the_plots_say_which_data_are_running(visit, url_in_this_process, monkeypatch):
    dashboard = visit(f"{url_in_this_process}/?example=three-clusters")
    tab, simulate, released = dashboard.page, Source.simulate, threading.Event()
    dashboard.set("Uncertainty, U", -1)
    expect(tab.get_by_role("alert")).to_contain_text("uncertainty must be")
    expect(tab.get_by_role("textbox", name="Uncertainty, U")).to_have_value("5")
    dashboard.set("Uncertainty, U", "lots")
    expect(tab.get_by_text("“lots” is not a number.")).to_be_visible()
    dashboard.set("Uncertainty, U", 0)
    expect(tab).to_have_url(re.compile("uncertainty=0"))

    monkeypatch.setattr(
        Source, "simulate", lambda *names, **options: released.wait() and simulate(*names, **options)
    )
    tabs = tab.locator(".bk-panel-models-layout-Column", has=tab.get_by_role("tab", name="Live")).first
    try:
        dashboard.choose("Data", EXAMPLES["traits"].title)
        expect(dashboard.field("state")).to_have_text("Reading")
        expect(tabs).to_have_css("opacity", "0.3")
    finally:
        released.set()
    expect(tab).to_have_url(re.compile("example=traits"))
    expect(tabs).to_have_css("opacity", "1")
    dashboard.choose("Data", EXAMPLES["three-clusters"].title)
    expect(tab).to_have_url(re.compile("example=three-clusters&uncertainty=0"))


def test_the_command_serves_files_on_loopback_until_ctrl_c(visit, serving, tmp_path):
    (tmp_path / "alt.csv").write_text("id,a,b\nm1,5,9\nm2,6,8\nm3,20,1\n")
    (tmp_path / "depth.csv").write_text("id,a,b\nm1,40,40\nm2,40,40\nm3,40,40\n")
    command = "-c", "from sampler.cli.main import main; main()", "--no-browser", "--iterations", "1000000000"
    with serving(*command, tmp_path / "alt.csv", tmp_path / "depth.csv") as (process, url):
        dashboard = visit(url)
        assert dashboard.column("hypercube", "name") == ["m1", "m2", "m3"]
        assert {each.laddr.ip for each in psutil.Process(process.pid).net_connections()} == {"127.0.0.1"}
        # The first table must not make the server log a warning about its stylesheets.
        dashboard.pause()
        dashboard.page.get_by_role("tab", name="Results").click()
        expect(dashboard.page.get_by_text("Each item's cluster")).to_be_visible()
        with dashboard.cut_off():
            process.send_signal(signal.SIGINT)
            assert process.wait(timeout=120) == 0
            expect(dashboard.field("state")).to_have_text("Connection lost")
            assert dashboard.page.get_by_role("alertdialog").evaluate("dialog => dialog.matches(':modal')")
            dashboard.page.close()
