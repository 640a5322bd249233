import re

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from sampler import simulate, tuning
from tests.hard_measurements import wild_value

DATA = simulate.three_clusters().data


def test_a_tuning_task(dashboard):
    page, eventually = dashboard.page, dashboard.eventually

    def box(label):
        return page.get_by_role("textbox", name=label, exact=True)

    def says(words):
        return page.get_by_text(re.compile(words))

    page.get_by_role("tab", name="Tune").click()
    expect(says("depth sets the width")).to_be_visible()
    dashboard.choose("Data", "Three clusters")
    expect(says("Among 30 items")).to_be_visible()
    dashboard.set("Iterations", 3000)

    # The prior follows the sidebar, and can be set in words.
    drawn = dashboard.column("prior-draws", "xs")
    dashboard.set("κ₀", 0.1)
    eventually(lambda: dashboard.column("prior-draws", "xs") != drawn)
    page.get_by_label("From", exact=True).fill("9")
    dashboard.press("Set the α prior")
    expect(page.get_by_role("alert")).to_contain_text("the smaller first")
    page.get_by_label("Standard deviation").fill("2")  # It must outlast the redrawing that follows.
    dashboard.press("Draw again")
    page.get_by_label("From", exact=True).fill("2")
    dashboard.press("Set the α prior")
    expect(says("expects 2 to 8 clusters")).to_be_visible()
    chosen = tuning.expect_clusters(DATA, 2, 8)
    expect(box("α prior: rate")).to_have_value(f"{chosen['alpha_rate']:g}")
    assert np.allclose(dashboard.column("count-prior", "top"), tuning.cluster_prior(DATA, **chosen))
    dashboard.press("Set β₀ and κ₀")
    expect(says("standard deviation of 2 along x")).to_be_visible()
    chosen |= tuning.expect_width(DATA, 2)
    expect(box("β₀ scale")).to_have_value(f"{chosen['beta0_scale']:g}")

    # A pinned result stays while the run moves on.
    dashboard.press("Compare two results")
    dashboard.press("With and without uncertainty")
    expect(page.get_by_role("row", name="Ignore uncertainty true false")).to_be_visible()
    expect(dashboard.field("state")).to_have_text("Finished")
    dashboard.press("Pin this result")
    expect(says("0 of 30 items moved. Now change a setting")).to_be_visible()
    dashboard.set("Most clusters, C", 1)
    expect(page.get_by_role("row", name="Most clusters, C 100 1")).to_be_visible()
    expect(says("ARI 0.00")).to_be_visible()
    moved = says("items moved").locator("b").nth(1).inner_text()
    dashboard.press("Select these items")
    expect(page.get_by_role("button", name=f"{moved} selected")).to_be_visible()
    dashboard.set("Most clusters, C", 100)

    # The map is the library's sweep at a fifth of the iterations, and a click loads a tile's settings.
    dashboard.press("Map the sensitivity")
    box("Values across").fill("0.01, -1")
    dashboard.press("Make the map")
    expect(page.get_by_role("alert")).to_contain_text("κ₀ must be")
    box("Values across").fill("0.01, 0.1, 1")
    box("Values up").fill("0.1, 50")
    dashboard.press("Make the map")
    expect(says("Over 6 combinations")).to_be_visible()
    swept = tuning.sweep(DATA, {"kappa0": [0.01, 0.1, 1], "beta0_scale": [0.1, 50]}, iterations=600, **chosen)
    clusters = swept.table()["clusters"].tolist()
    assert [int(tile.rstrip("?")) for tile in dashboard.column("map", "clusters")] == clusters
    assert pd.read_csv(dashboard.download("sweep.tsv"), sep="\t")["clusters"].tolist() == clusters
    page.mouse.click(*dashboard.point("map", 5 / 6, 1 / 4))
    expect(box("β₀ scale")).to_have_value("50")
    expect(box("κ₀")).to_have_value("1")
    expect(box("Iterations")).to_have_value("3000")
    eventually(lambda: dashboard.column("map", "ari")[::5] == [0, 1])

    # Endless fits would hold the shared threads, so the last map ends only if these were cancelled.
    dashboard.set("Iterations", 10**9)
    expect(dashboard.field("state")).to_have_text("Running")
    dashboard.press("Make the map")
    expect(says("Fitted 0 of 6")).to_be_visible()
    dashboard.press("Stop")
    expect(says("Nothing was fitted. 6 combinations cancelled")).to_be_visible()
    assert set(pd.read_csv(dashboard.download("sweep.tsv"), sep="\t")["verdict"]) == {"cancelled"}
    dashboard.press("Make the map")
    expect(says("Fitted 0 of 6")).to_be_visible()
    dashboard.choose("Data", "Traits, 13 dimensions")
    expect(says("Do the clusters depend on the prior")).to_be_visible()
    dashboard.choose("Vary up", "Nothing")
    box("Values across").fill("0.1, 1")
    dashboard.press("Make the map")
    expect(says("Over 2 combinations")).to_be_visible()


def test_priors_are_learnt_adopted_and_unset(visit, url):
    dashboard = visit(f"{url}?example=correlated&iterations=1000&burn_in=0.1")
    page = dashboard.page
    page.get_by_role("tab", name="Tune").click()
    dashboard.press("Learn from the data")
    expect(page.get_by_text("Adopt sets a prior").or_(page.get_by_text("No prior is"))).to_be_visible()
    in_sidebar, in_card = page.get_by_role("textbox", name="κ₀", exact=True).all()
    in_card.fill("3")
    in_card.press("Enter")
    expect(in_sidebar).to_have_value("3")
    dashboard.press("Learn all three")
    expect(in_sidebar).to_have_attribute("placeholder", "learnt")
    expect(page.get_by_text("Adopt sets a prior")).to_be_visible()
    expect(page.get_by_text("Likelihood: Gaussian with full covariance")).to_be_visible()
    assert max(dashboard.column("learnt-kappa0", "top")) == 1

    dashboard.press("Adopt κ₀")
    expect(page).to_have_url(re.compile(r"correlated&kappa0=[\d.]+&learn_priors=on&iterations"))
    expect(page.get_by_text(f"Set to {in_sidebar.input_value()}. It was learnt as")).to_be_visible()
    dashboard.press("Unset κ₀")
    expect(page).to_have_url(re.compile("correlated&learn_priors=on&iterations"))
    expect(in_card).to_have_value("")

    # The outliers' key appears in the same frame as other data with fewer clusters.
    page.get_by_role("tab", name="Live").click()
    dashboard.eventually(lambda: dashboard.column("arrows", "xs"))
    wild = wild_value(np.random.default_rng(1))[0]
    tables = {"values.csv": wild.values, "variances.csv": wild.variances}
    dashboard.upload(
        *(
            (name, pd.DataFrame(table, wild.ids, ["x", "y"]).to_csv(index_label="id"))
            for name, table in tables.items()
        )
    )
    expect(page.get_by_text("In no cluster")).to_be_visible()
