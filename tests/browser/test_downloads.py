import zipfile

import numpy as np
import pandas as pd
from playwright.sync_api import expect

import sampler
from dashboard.export.report import report
from tests.browser.conftest import Dashboard


def test_cell_fractions_from_the_plot_to_a_reopened_run(visit, url, tmp_path):
    dashboard = visit(f"{url}?example=aneuploid-tumour&iterations=300")
    page = dashboard.page
    expect(page.get_by_text("Likelihood: beta-binomial on cell fractions")).to_be_visible()
    dashboard.eventually(lambda: len(dashboard.column("hypercube", "x")) == 3 * 600)  # a panel for each pair
    dashboard.choose("Across", "Cell fraction, region1")
    dashboard.eventually(lambda: len(dashboard.column("hypercube", "x")) == 600)
    dashboard.eventually(lambda: 0.95 < np.quantile(dashboard.column("hypercube", "x"), 0.95) < 1.3)
    page.get_by_role("switch", name="Plot VAFs").click()
    expect(page.get_by_text("VAF hypercube")).to_be_visible()

    page.get_by_role("slider", name="Speed").press("End")
    page.get_by_role("tab", name="Results").click()
    expect(page.get_by_text("6 clusters", exact=True)).to_be_visible()
    dashboard.press("Fit check")
    expect(page.get_by_text("against what the likelihood expects")).to_be_visible()
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.get_by_text("Copy as command").click()
    assert "--example aneuploid-tumour --iterations 300" in page.evaluate("navigator.clipboard.readText()")
    with zipfile.ZipFile(dashboard.download("Everything")) as archive:
        assert {"report.html", "pairtree.ssm", "pyclone_results.tsv", "trace.nc"} < set(archive.namelist())
        assignments = archive.read("assignments.tsv")

    (tmp_path / "mine.dpscope").write_bytes(dashboard.download("Saved run").read_bytes())
    page.locator("input[type=file]").first.set_input_files(tmp_path / "mine.dpscope")
    expect(page.get_by_text("Saved run mine.dpscope")).to_be_visible()
    expect(dashboard.field("state")).to_have_text("Finished")
    # The old run looks the same as the reopened one, so wait for the script that names the saved run.
    expect(page.locator("details.script pre").first).to_contain_text("run.dpscope --restart")
    expect(page.get_by_text("6 clusters", exact=True)).to_be_visible()
    assert dashboard.download("Assignments").read_bytes() == assignments

    dashboard.set("Iterations", 301)
    dashboard.press("Run")
    expect(dashboard.field("iteration")).to_have_text("301 of 301")


def test_the_report_opens_offline_and_names_stay_text(browser, tmp_path):
    names = ["</script><b class=injected>", "{braces}", "=1+1", "名前", *map(str, range(8))]
    values = pd.DataFrame(
        np.arange(24).reshape(12, 2) // 12 + np.linspace(0, 0.1, 24).reshape(12, 2), names, names[:2]
    )
    result = sampler.fit(sampler.Measurements(values, values * 0, notes=[names[0]]), iterations=400)
    (tmp_path / "report.html").write_text(report(result), "utf-8")

    faults = []
    with browser.new_page(offline=True) as page:
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith("http") and faults.append(request.url))
        page.goto((tmp_path / "report.html").as_uri())
        expect(page.locator(".bk-Figure")).to_have_count(9)
        assert Dashboard(page).column("hypercube", "name") == names
        expect(page.get_by_role("heading", name="2 clusters of 12 items")).to_be_visible()
        assert set(names) <= set(page.locator("td").all_text_contents())
        expect(page.locator(".injected")).to_have_count(0)
    assert faults == []
