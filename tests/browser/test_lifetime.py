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

from dashboard.app.page import page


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
    dashboard.page.reload()
    expect(dashboard.field("iteration")).to_contain_text("of 1,000,000,000")
    dashboard.eventually(lambda: not chain_threads() & first)
    assert len(chain_threads() - others) == 2
    dashboard.page.close()
    dashboard.eventually(lambda: chain_threads() <= others)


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
        dashboard.page.close()
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=120) == 0
