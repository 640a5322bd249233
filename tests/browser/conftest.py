"""A real Chromium, and servers on loopback for it to visit."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import urlparse

import pytest
from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).resolve().parents[2]
PATIENCE = 180
"""Seconds. The first run on a machine compiles the sampler."""
DISCONNECTED = "ERR_CONNECTION_(REFUSED|RESET)|CLOSING or CLOSED state|not connected so cannot send"

expect.set_options(timeout=PATIENCE * 1000)


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.1)
    return value


class Dashboard:
    """The page, as a user works it."""

    eventually = staticmethod(eventually)

    def __init__(self, page, faults=()):
        self.page, self.faults = page, faults

    @contextmanager
    def cut_off(self):
        """While a test has cut the connection, the browser may say so in its console, and nothing else."""
        assert self.faults == []
        yield
        self.faults[:] = [fault for fault in self.faults if not re.search(DISCONNECTED, fault)]

    def field(self, name):
        return self.page.locator(f"[data-field={name}]")

    def iteration(self):
        """Counted from the start of the run, as the traces are."""
        words = self.page.locator(".status-line .run").inner_text().replace(",", "")
        return sum(map(int, re.findall(r"(\d+) (?:of|earlier)", words)))

    def drop(self, path):
        """Drop a file on the main area."""
        files = self.page.evaluate_handle(
            """([name, bytes]) => {
                const files = new DataTransfer()
                files.items.add(new File([Uint8Array.from(bytes)], name))
                return files
            }""",
            [path.name, list(path.read_bytes())],
        )
        self.page.get_by_role("tab", name="Live").dispatch_event("drop", {"dataTransfer": files})

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).first.click()

    def pause(self):
        self.press("Pause")
        expect(self.field("state")).to_have_text("Paused")

    def set(self, label, value):
        box = self.page.get_by_role("textbox", name=label, exact=True)
        box.fill(str(value))
        box.press("Enter")

    def choose(self, menu, option, nth=0):
        self.page.get_by_role("combobox", name=re.compile(f"^{menu}")).nth(nth).click()
        self.page.locator("li").get_by_text(option, exact=True).click()

    def upload(self, *files):
        """Paths, or pairs of a name and a text."""
        pairs = [(file.name, file.read_text()) if isinstance(file, Path) else file for file in files]
        payloads = [{"name": name, "mimeType": "text/plain", "buffer": text.encode()} for name, text in pairs]
        self.page.locator("input[type=file]").first.set_input_files(payloads)

    def download(self, label):
        with self.page.expect_download() as download:
            self.press(label)
        return download.value.path()

    def on_plot(self, name, expression):
        """A JavaScript expression of a plot's `model` and `view`."""
        return self.page.evaluate(
            f"""name => {{
                const model = Bokeh.documents[0].get_model_by_name(name), view = Bokeh.index.find_one(model)
                return {expression}
            }}""",
            name,
        )

    def pixels(self, name):
        return self.on_plot(name, "view.canvas_view.primary.canvas.toDataURL()")

    def column(self, name, column):
        data = f"model.renderers.map(r => r.data_source?.data['{column}']).find(c => c?.length)"
        return self.on_plot(name, f"Array.from({data} ?? [])")

    def point(self, name, across, down):
        """The place on screen that is these fractions of the way across and down a plot's frame."""
        left, top, box = self.on_plot(
            name,
            "[view.el.getBoundingClientRect().x, view.el.getBoundingClientRect().y, view.frame.bbox.box]",
        )
        return left + box["x"] + across * box["width"], top + box["y"] + down * box["height"]

    def drag(self, name, start, end):
        """The hand rests before it moves, for longer than the 300 ms that BokehJS takes for a long press."""
        self.page.mouse.move(*self.point(name, *start))
        self.page.mouse.down()
        self.page.wait_for_timeout(350)
        self.page.mouse.move(*self.point(name, *end), steps=4)
        self.page.mouse.up()


def chromium():
    """The headless shell is Chromium without its own windows and menus, and so starts a tab sooner."""
    return os.environ.get("CHROMIUM") or shutil.which("chromium-headless-shell") or shutil.which("chromium")


@pytest.fixture(scope="session")
def browser():
    executable = chromium()
    if executable is None:
        subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=True)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable)


@contextmanager
def served(*command, output=subprocess.DEVNULL):
    """Runs a server on a free port, and gives its process and address once it listens."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]

    def listening():
        assert process.poll() is None, "the server ended before it listened"
        with socket.socket() as client:
            return client.connect_ex(("127.0.0.1", port)) == 0

    process = subprocess.Popen([*command, "--port", str(port)], cwd=ROOT, stdout=output, stderr=output)
    try:
        eventually(listening)
        yield process, f"http://localhost:{port}"
    finally:
        process.kill()
        process.wait()


@pytest.fixture(scope="session")
def serving(tmp_path_factory):
    """Serves with these arguments to Python. The server must log no traceback or warning."""

    @contextmanager
    def serve(*arguments):
        log = tmp_path_factory.mktemp("server") / "log"
        try:
            with log.open("w") as output, served(sys.executable, *arguments, output=output) as server:
                yield server
        finally:
            assert not re.search("Traceback|Warning", log.read_text()), log.read_text()

    return serve


@pytest.fixture(scope="session")
def url(serving):
    # Sessions are cleared soon after their tabs close, so that one test's chains do not slow the next.
    prompt = "--check-unused-sessions", "500", "--unused-session-lifetime", "4000"
    with serving("-m", "panel", "serve", "dashboard", "--address", "127.0.0.1", *prompt) as (_, address):
        yield f"{address}/dashboard"


@pytest.fixture(scope="session")
def browser_window(browser):
    """Tests open their tabs in one window, so that the page's scripts are fetched and compiled once."""
    with browser.new_context(viewport={"width": 1440, "height": 900}) as context:
        yield context


@pytest.fixture
def visit(browser_window):
    """Opens a tab. Every test also checks for console errors and for requests beyond loopback."""
    faults = []

    def check(request):
        if urlparse(request.url).hostname not in (None, "localhost", "127.0.0.1"):
            faults.append(f"request to {request.url}")

    def open_tab(address, prepare=lambda page: None):
        page = tabs.enter_context(browser_window.new_page())
        page.set_default_timeout(PATIENCE * 1000)
        page.on("request", check)
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        prepare(page)
        page.goto(address)
        dashboard = Dashboard(page, faults)
        expect(dashboard.field("state")).to_have_text(re.compile("Running|Finished"))
        return dashboard

    with ExitStack() as tabs:
        yield open_tab
    assert faults == []


@pytest.fixture
def dashboard(visit, url):
    return visit(url)
