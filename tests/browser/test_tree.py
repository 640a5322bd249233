import zipfile

from playwright.sync_api import expect

from dashboard.tabs.tree.following import UNSELECTED


def test_the_tree_follows_the_chains_selects_and_downloads(dashboard):
    page = dashboard.page
    page.get_by_role("tab", name="Tree").click()
    expect(page.get_by_role("heading", name="Clone tree")).to_be_visible()
    expect(page.get_by_text("The best tree has probability")).to_be_visible()
    dashboard.pause()
    expect(page.get_by_role("button", name="Figures as SVG")).to_be_enabled()

    page.mouse.click(*dashboard.point("tree", 0.5, 0.1))
    expect(page.get_by_role("button", name="selected")).to_be_visible()
    colours = "[...model.renderers[2].data_source.data.color]"
    dashboard.eventually(
        lambda: sum(colour != UNSELECTED for colour in dashboard.on_plot("tree", colours)) == 1
    )

    dashboard.press("Fish")
    expect(page.get_by_text("needs two or more times")).to_be_visible()
    page.get_by_role("combobox", name="Samples in time order").click()
    for sample in ("diagnosis", "relapse"):
        page.locator("li").get_by_text(sample, exact=True).click()
    page.mouse.click(700, 30)  # A click outside closes the menu, wherever the keyboard's focus is.
    expect(page.locator("li").get_by_text("relapse", exact=True)).to_be_hidden()
    expect(page.get_by_text("needs two or more times")).to_be_hidden()
    with zipfile.ZipFile(dashboard.download("Figures as SVG")) as figures:
        assert b">relapse<" in figures.read("fish.svg") and len(figures.namelist()) == 6
