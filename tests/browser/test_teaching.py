import io
import re

import numpy as np
from PIL import Image
from playwright.sync_api import expect

from dashboard.plots.style import FIRST_BACKGROUND_SHADE


def switch(dashboard, name):
    dashboard.page.get_by_role("switch", name=name).click()


def place(dashboard, x, y):
    """The fractions across and down the hypercube at which these values lie."""
    left, right, bottom, top = window(dashboard)
    return (x - left) / (right - left), (top - y) / (top - bottom)


def window(dashboard):
    ends = "[model.x_range.start, model.x_range.end, model.y_range.start, model.y_range.end]"
    return dashboard.on_plot("hypercube", ends)


def stand_abreast(dashboard, left, right):
    """Both plots are drawn tall, and the right one begins near the middle of the page."""
    tall = all(dashboard.on_plot(plot, "view.bbox.height") > 450 for plot in (left, right))
    return tall and dashboard.on_plot(right, "view.el.getBoundingClientRect().x") > 620


def test_a_class_switches_the_tail_on_and_off(visit, url):
    dashboard = visit(f"{url}?example=three-clusters")
    page = dashboard.page

    def grey_mutations():
        bars = dashboard.on_plot(
            "sizes", "['shade', 'size'].map(c => [...model.renderers[0].data_source.data[c]])"
        )
        return sum(size for shade, size in zip(*bars, strict=True) if shade == FIRST_BACKGROUND_SHADE)

    key, settings = page.get_by_text("In no clone", exact=True), page.get_by_text("Settings for read counts")
    expect(settings).to_be_hidden()
    page.get_by_role("tab", name="Learn").click()
    dashboard.press("Start lesson 8")
    dashboard.press("Switch the tail on")
    expect(key).to_be_visible()
    dashboard.eventually(lambda: 700 < grey_mutations() < 800)
    assert FIRST_BACKGROUND_SHADE in dashboard.column("hypercube", "shade")
    page.mouse.move(*dashboard.point("hypercube", 0.09, 0.8))
    expect(page.get_by_text("(neutral tail)")).to_be_visible()

    dashboard.press("Switch the tail off")
    expect(key).to_be_hidden()
    assert grey_mutations() == 0
    settings.click()
    dashboard.choose("Neutral tail", "on")
    expect(key).to_be_visible()


def test_a_class_from_lesson_to_editing_to_presenting(visit, url):
    dashboard = visit(f"{url}?example=three-clusters&noise=9&kappa0=0.1&theme=dark")
    page = dashboard.page
    expect(page.get_by_role("textbox", name="Noise, N")).to_have_value("9")
    expect(page.get_by_role("textbox", name="κ₀")).to_have_value("0.1")

    dashboard.set("α₀", 3)
    expect(page).to_have_url(re.compile("noise=9&kappa0=0.1&alpha0=3&seed=1&theme=dark$"))

    page.get_by_role("tab", name="Learn").click()
    dashboard.press("Start lesson 5")
    dashboard.press("Show a doubtful point")
    expect(page.get_by_role("button", name="1 selected")).to_be_visible()
    expect(page.get_by_role("heading", name="Cluster counts")).to_be_hidden()
    dashboard.press("Done")
    dashboard.press("Start playing")
    expect(page.get_by_text("Click to add a point")).to_be_visible()
    expect(page.get_by_role("textbox", name="Noise, N")).to_have_value("4")

    switch(dashboard, "Truth")
    expect(page.get_by_text(re.compile(r"ARI now 0\.[5-9]"))).to_be_visible()
    assert len(set(dashboard.column("hypercube", "marker"))) == 3
    axes = window(dashboard)
    page.mouse.click(*dashboard.point("hypercube", *place(dashboard, -3, -3)))
    dashboard.eventually(lambda: dashboard.column("hypercube", "name")[30:] == ["added31"])
    expect(page.get_by_text("no label")).to_be_visible()
    dashboard.drag("hypercube", place(dashboard, -3, -3), place(dashboard, 2, -2))
    dashboard.eventually(lambda: abs(dashboard.column("hypercube", "x")[30] - 2) < 0.3)
    dashboard.set("Standard error", 7)
    dashboard.eventually(lambda: abs(dashboard.column("arrows", "right")[30] - 9) < 0.3)
    assert window(dashboard) == axes
    expect(dashboard.field("state")).to_have_text("Running")
    expect(page.get_by_role("button", name="selected")).to_be_hidden()

    image = np.array(Image.open(io.BytesIO(dashboard.download("Save as an image").read_bytes())))
    assert image[0, 0].tolist() == [0x19, 0x21, 0x2B, 255]
    assert (image[..., 3] == 255).all() and (image[40:, :, :3].min(axis=2) > 180).any()

    switch(dashboard, "Present")
    dashboard.eventually(
        lambda: dashboard.on_plot("hypercube", "model.below[0].axis_label_text_font_size") == "19px"
    )
    dashboard.press("Similarity")
    expect(page.get_by_role("heading", name="Posterior similarity")).to_be_hidden()
    dashboard.eventually(lambda: stand_abreast(dashboard, "hypercube", "arrows"))
    dashboard.press("Counts")
    expect(page.get_by_role("heading", name="Cluster counts")).to_be_visible()
    dashboard.press("Arrows")
    dashboard.eventually(lambda: stand_abreast(dashboard, "hypercube", "counts"))
    dashboard.press("Undo all")
    dashboard.eventually(lambda: len(dashboard.column("hypercube", "name")) == 30)
    expect(page.get_by_role("status").get_by_text("Play with the points")).to_be_visible()
    expect(page.get_by_role("switch", name="Truth")).to_be_checked()

    # The test of the truth must not stand under the name of the user's column.
    dashboard.pause()
    page.get_by_role("tab", name="Groups").click()
    labels = "id,site,sex\n" + "".join(f"point{k},{'ab'[k % 2] * 90},F\n" for k in range(10, 30))
    upload = {"name": "labels.csv", "mimeType": "text/plain", "buffer": labels.encode()}
    page.locator(".labels input[type=file]").set_input_files(upload)
    expect(page.get_by_text("Clusters against site")).to_be_visible()
    long_name = page.locator(".tabulator-cell").get_by_text("a" * 90)
    assert dashboard.eventually(long_name.bounding_box)["width"] <= 150
    page.get_by_role("tab", name="Live").click()
    switch(dashboard, "Truth")
    page.get_by_role("tab", name="Groups").click()
    expect(page.get_by_text("Clusters against Truth")).to_be_visible()
    expect(page.get_by_role("combobox", name="Label")).to_be_hidden()
