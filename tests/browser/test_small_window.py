"""The smallest window that the page is made for, with a patient whose ids are long."""

import re

from playwright.sync_api import expect

WIDTH, HEIGHT = 1024, 614
LONG_ID = "chr17:7577120-7577121:C>T:ENST00000269305:p.R273H:"


def cohort():
    """Two clones in two samples, and one mutation without reads, which is left out."""
    rows = [
        f"P7,{LONG_ID}{k},{sample},{alt + k % 3},{100 - alt}"
        for k in range(20)
        for sample, alt in (("a", 48), ("b", 45 if k < 12 else 5))
    ]
    header = "patient,mutation_id,sample_id,alt_counts,ref_counts"
    return "\n".join([header, "P7,unread,a,0,0", "P7,unread,b,0,0", *rows])


def in_view(locator):
    box = locator.bounding_box()
    return box["x"] >= 0 and box["x"] + box["width"] <= WIDTH and box["y"] + box["height"] <= HEIGHT


def trace_has_room(dashboard, width):
    (left, top), (right, bottom) = dashboard.point("counts", 0, 0), dashboard.point("counts", 1, 1)
    return right - left > width and top + 50 < bottom < HEIGHT


def test_a_patient_from_the_plots_to_the_downloads(visit, url):
    dashboard = visit(f"{url}?example=three-clusters&iterations=200")
    page = dashboard.page
    page.set_viewport_size({"width": WIDTH, "height": HEIGHT})

    def open_tab(name):
        page.get_by_role("tab", name=name).click()  # This fails if anything covers the tab.

    dashboard.eventually(lambda: trace_has_room(dashboard, 100) and not trace_has_room(dashboard, 200))
    dashboard.drag("hypercube", (0.95, 0.6), (0.3, 0.25))
    expect(page.get_by_role("button", name="selected")).to_be_visible()
    open_tab("Learn")
    words, start = (
        page.get_by_text("A Dirichlet process shares"),
        page.get_by_role("button", name="Start lesson 1", exact=True),
    )
    assert words.bounding_box()["y"] + words.bounding_box()["height"] <= start.bounding_box()["y"]
    open_tab("Live")
    dashboard.press("Teach")
    page.get_by_role("switch", name="Edit points").click()
    dashboard.eventually(lambda: in_view(page.get_by_role("button", name="Undo all")))
    page.get_by_role("switch", name="Edit points").click()
    page.get_by_role("switch", name="Present").click()
    dashboard.eventually(lambda: trace_has_room(dashboard, 200))
    dashboard.press("Teach")

    page.get_by_role("slider", name="Speed").press("End")
    open_tab("Results")
    page.get_by_placeholder("has").first.press_sequentially("point07")
    expect(page.locator(".tabulator-row")).to_have_count(1)
    dashboard.upload(("cohort.csv", cohort()))
    expect(page.get_by_text("Patient P7. 2 clusters")).to_be_visible()
    expect(page.get_by_placeholder("has").first).to_have_value("")
    cell = page.locator(".tabulator-cell").get_by_text(f"{LONG_ID}0")
    assert cell.evaluate(
        "cell => cell.scrollWidth <= cell.clientWidth && cell.scrollHeight <= cell.clientHeight"
    )
    expect(page.locator(".tabulator-row", has_text="unread")).to_contain_text(re.compile("unread––"))
    assert all(in_view(page.get_by_role("button", name=name)) for name in ("Everything", "Clones"))
    with page.expect_download() as download:
        dashboard.press("Assignments")
    assert download.value.suggested_filename == "P7-assignments.tsv"
    assert dashboard.download("Assignments").read_text() == download.value.path().read_text()

    # A pin outlasts a change of model.
    open_tab("Tune")
    dashboard.press("Compare two results")
    dashboard.press("Pin this result")
    expect(page.get_by_text("Now change a setting")).to_be_visible()
    dashboard.press("Gaussian")
    expect(page.get_by_role("row", name="Model binomial gaussian")).to_be_visible()
