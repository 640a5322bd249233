import pandas as pd
from playwright.sync_api import expect

from sampler.signatures import example


def give(place, name, text):
    place.set_input_files({"name": name, "mimeType": "text/plain", "buffer": text.encode()})


def test_from_expression_to_groups(dashboard):
    page, name = dashboard.page, "<img class=injected>"
    dashboard.pause()
    dashboard.press("From gene expression…")
    dialog = page.get_by_role("dialog")
    boxes = dialog.locator("input[type=file]")
    give(boxes.nth(2), "mine.csv", "sample,group\n")
    expect(dialog.get_by_text("Received mine.csv")).to_be_visible()
    dashboard.press("Try a simulated example")
    expect(dialog.get_by_text("absent: interferon-unprobed")).to_be_visible()
    expect(dialog.get_by_text("Received")).to_have_count(0)
    assert len(dashboard.column("after", "y")) > 1000
    dashboard.press("close")
    expect(dialog).to_be_hidden()
    dashboard.press("From gene expression…")
    dialog.get_by_text("Stabilise the variance").click()
    expect(dialog.get_by_text("with no transform")).to_be_visible()
    expect(dialog.get_by_text("After the transform")).to_have_count(0)
    dialog.get_by_text("Stabilise the variance").click()
    expect(dialog.get_by_text("After the transform")).to_be_visible()

    expression, signatures, groups, _ = example.simulate(genes=500, samples=40)
    give(boxes.nth(0), "matrix.csv", (expression / expression.max(axis=None)).to_csv())
    expect(dialog.get_by_text("Now add the gene lists and the sample table.")).to_be_visible()
    give(boxes.nth(1), "lists.gmt", "\t".join([name, "", *signatures["interferon"]]))
    give(boxes.nth(2), "samples.csv", groups.replace("disease A", name).to_csv())
    expect(dialog.get_by_text("Choose the signatures")).to_be_visible()
    dashboard.choose("Control group", "healthy")
    expect(dialog.get_by_role("alert")).to_contain_text("Set the scale")
    dashboard.choose("Scale of the values", "linear")
    expect(dialog.get_by_text(f"{name}: 40 of 41 genes")).to_be_visible()
    assert pd.read_csv(dashboard.download("variances.tsv"), sep="\t").shape == (40, 2)
    dashboard.press("Cluster the samples")
    expect(dialog).to_be_hidden()

    page.get_by_role("tab", name="Groups").click()
    expect(page.get_by_text("Fisher's exact test")).to_be_visible()
    expect(page.locator(".tabulator-cell").get_by_text(name)).to_be_visible()
    assert sum(dashboard.column("shares", "items")) == 40

    box = page.locator(".labels input[type=file]")
    give(box, "labels.csv", "id,site\nx,a\n")
    expect(page.get_by_role("alert")).to_contain_text("names none of the items")
    give(box, "labels.csv", "id,site,sex\nS001,a,F\nS002,b,M\nS003,b,\nstray,a,F\n")
    expect(page.get_by_text("3 of 40 items have a label")).to_contain_text("not in the data: stray")
    dashboard.choose("Label", "sex")
    expect(page.locator(".tabulator-cell").get_by_text("F", exact=True)).to_be_visible()
    assert set(pd.read_csv(dashboard.download("Shares"), sep="\t")["group"]) == {"F", "M"}
    expect(page.locator(".injected")).to_have_count(0)
