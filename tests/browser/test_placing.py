import pandas as pd
from playwright.sync_api import expect

from tests.browser.test_files import FOLDER


def test_new_items_are_placed_and_downloaded(visit, url):
    dashboard = visit(f"{url}?iterations=100")
    page, tag = dashboard.page, "<img src=x class=injected>"
    dashboard.upload(FOLDER / "wide.tsv")
    expect(page.get_by_text("wide.tsv: 60 mutations in 2 samples")).to_be_visible()
    page.get_by_role("slider", name="Speed").press("End")
    page.get_by_role("tab", name="Results").click()
    expect(page.get_by_text("Load new items")).to_be_visible()

    def place(text):
        file = {"name": "new.csv", "mimeType": "text/plain", "buffer": text.encode()}
        page.locator(".placing input[type=file]").set_input_files(file)

    place("id,liver_ref,liver_var\na,50,50\n")
    expect(page.get_by_text("The fit has no sample named 'liver'")).to_be_visible()
    place(f"id,relapse_ref,relapse_var\n{tag},60,40\nb,0,100\n")
    expect(page.get_by_text("Placed 2 items")).to_be_visible()
    expect(page.get_by_text(tag)).to_be_visible()
    table = pd.read_csv(dashboard.download("Placements"), sep="\t")
    assert table["id"].tolist() == [tag, "b"] and table["note"][1] == "new cluster"
