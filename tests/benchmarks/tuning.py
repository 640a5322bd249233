"""Tuning on gwas in Chromium: from releasing a slider, and a 7 x 7 map"""

import re
import statistics
import time

import psutil
from playwright.sync_api import expect, sync_playwright

from tests.benchmarks.common import DATA, FILES, available, heading, row
from tests.benchmarks.processes import DPSCOPE
from tests.browser.conftest import Dashboard, chromium, served

RELEASES = (0.3, 0.6, 0.4, 0.8, 0.5, 0.35, 0.7)
RELEASE = """async ([slider, value]) => {
    const model = name => Bokeh.documents[0].get_model_by_name(name)
    const marks = model("counts").renderers.find(r => r.glyph.type == "VSpan").data_source
    const changes = () => marks.data.x.length
    const note = name => model(name).above.find(a => a.type == "Title").text
    const ess = name => Number(note(name).split("ESS ")[1]?.replace(",", ""))
    const painted = async condition => {
        do await new Promise(requestAnimationFrame); while (!condition())
        await new Promise(requestAnimationFrame)
        return (performance.now() - released) / 1000
    }
    const verdict = slider.verdict, before = changes()
    slider.box.value = Math.log10(value)
    const released = performance.now()
    slider.box.dispatchEvent(new Event("change"))
    const first = await painted(() => changes() > before)
    const kept = () => !["", "burning in"].includes(verdict.textContent)
    return [first, await painted(() => kept() && ess("counts") >= 400 && ess("alpha") >= 400)]
}"""
"""Seconds to the first painted frame that marks the change, and to ESS 400 for K and α after burn-in."""


def release(dashboard, value):
    box = dashboard.page.get_by_role("slider", name="κ₀, slider").element_handle()
    slider = {"box": box, "verdict": dashboard.field("verdict").element_handle()}
    seconds = dashboard.page.evaluate(RELEASE, [slider, value])
    expect(dashboard.field("state")).to_have_text("Finished")
    time.sleep(1)
    return seconds


def make_map(dashboard, server):
    """Wall seconds, and the server's CPU seconds."""
    began, used = time.perf_counter(), sum(server.cpu_times()[:2])
    dashboard.press("Make the map")
    dashboard.page.get_by_text(re.compile(r"Fitted \d+ of 49")).wait_for()
    dashboard.page.get_by_text("Over 49 combinations").wait_for()
    return time.perf_counter() - began, sum(server.cpu_times()[:2]) - used


def measure(dashboard, server):
    expect(dashboard.field("verdict")).to_have_text("converged")
    first, mixed = zip(*(release(dashboard, value) for value in RELEASES), strict=True)
    dashboard.set("κ₀", 0.5)
    dashboard.page.get_by_role("tab", name="Tune").click()
    dashboard.press("Map the sensitivity")
    expect(dashboard.field("state")).to_have_text("Finished")
    wall, cpu = zip(*(make_map(dashboard, server) for _ in range(3)), strict=True)
    heading("Seconds", "Median", "Worst", "Target")
    row("Slider to first new frame", statistics.median(first), max(first), 0.3)
    row("Slider to ESS 400 on the page", statistics.median(mixed), max(mixed), 1)
    row("7 x 7 map", statistics.median(wall), max(wall), 10)
    row("7 x 7 map, server CPU", statistics.median(cpu), max(cpu), "")


def main():
    if not available("gwas"):
        return
    first, role, second = FILES["gwas"]
    command = DPSCOPE, DATA / first, f"--{role}", DATA / second, "--no-browser"
    with served(*command) as (server, address), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium())
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.set_default_timeout(120_000)
        page.goto(address)
        measure(Dashboard(page), psutil.Process(server.pid))
