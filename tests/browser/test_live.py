import numpy as np
import pytest
from playwright.sync_api import expect

PLOTS = ("hypercube", "arrows", "similarity", "counts", "alpha")


def pictures(dashboard):
    return {name: dashboard.pixels(name) for name in PLOTS}


def test_all_five_plots_move_until_paused(dashboard):
    move_pause_step_and_restart(dashboard, "Binomial")
    dashboard.press("Run")
    move_pause_step_and_restart(dashboard, "Gaussian")


def move_pause_step_and_restart(dashboard, model):
    dashboard.press(model)
    kappa0 = dashboard.page.get_by_role("textbox", name="κ₀")
    expect(kappa0).to_be_enabled(enabled=model == "Gaussian")
    dashboard.set("Iterations", 10**6)
    expect(dashboard.field("iteration")).to_contain_text("of 1,000,000")
    expect(dashboard.field("state")).to_have_text("Running")
    for _ in range(2):
        before = pictures(dashboard)
        dashboard.eventually(lambda old=before: all(dashboard.pixels(name) != old[name] for name in PLOTS))

    dashboard.pause()
    # The diagnostics of the last draws arrive a moment after the pause.
    dashboard.eventually(lambda: stays_still(dashboard))
    paused_at = dashboard.iteration()
    assert stays_still(dashboard)
    dashboard.press("Step")
    dashboard.eventually(lambda: dashboard.iteration() == paused_at + 1)
    expect(dashboard.field("state")).to_have_text("Paused")

    dashboard.press("Restart")
    dashboard.eventually(lambda: dashboard.iteration() < paused_at)


def stays_still(dashboard):
    before = pictures(dashboard)
    dashboard.page.wait_for_timeout(1200)
    return pictures(dashboard) == before


def test_a_prior_moves_the_posterior_without_a_restart(dashboard):
    def median_log10_alpha():
        return np.median(
            dashboard.on_plot("alpha", "Array.from(model.renderers[0].data_source.data.ys[0])")[-9:]
        )

    dashboard.set("Iterations", 10**6)
    for _ in range(3):
        dashboard.page.get_by_role("slider", name="Speed").press("ArrowRight")
    dashboard.eventually(lambda: dashboard.iteration() > 500)
    dashboard.pause()
    reached, before = dashboard.iteration(), median_log10_alpha()

    dashboard.page.get_by_role("slider", name="α prior: shape").press("End")
    expect(dashboard.page.get_by_role("textbox", name="α prior: shape")).to_have_value("100")
    [marked] = dashboard.eventually(lambda: dashboard.column("alpha", "x"))
    assert marked >= reached
    assert dashboard.iteration() >= reached
    dashboard.press("Run")
    dashboard.eventually(lambda: median_log10_alpha() > before + 0.8)

    dashboard.set("Most clusters, C", 999)
    expect(dashboard.page.get_by_role("alert")).to_contain_text("from 1 to 250")
    expect(dashboard.page.get_by_role("textbox", name="Most clusters, C")).to_have_value("100")


def test_the_plots_fit_the_window_and_share_a_selection(dashboard):
    dashboard.eventually(lambda: dashboard.iteration() > 200)
    dashboard.pause()
    for name in PLOTS:
        (left, top), (right, bottom) = dashboard.point(name, 0, 0), dashboard.point(name, 1, 1)
        assert 0 < left < right - 150 < 1440 - 150
        assert 0 < top < bottom - 150 < 900 - 150

    before = pictures(dashboard)
    dashboard.drag("hypercube", (0.55, 0.15), (0.98, 0.45))
    chip = dashboard.page.get_by_role("button", name="selected")
    expect(chip).to_be_visible()
    dashboard.eventually(lambda: all(dashboard.pixels(name) != before[name] for name in PLOTS[:3]))
    dashboard.page.get_by_role("tab", name="Results").click()
    rows = dashboard.page.locator(".tabulator-row:has([aria-checked=true])")
    expect(rows.first).to_be_visible()
    chip.click()
    expect(rows).to_have_count(0)
    dashboard.page.get_by_text("mut0003").click()
    expect(rows).to_contain_text(["mut0003"])
    expect(chip).to_contain_text("1 selected")


def test_many_items_are_drawn_as_a_moving_image(dashboard):
    dashboard.choose("Data", "Microdissections, large")
    expect(dashboard.page.get_by_text("50,000 mutations by current cluster")).to_be_visible()
    assert dashboard.column("hypercube", "name") == []
    assert len(dashboard.column("hypercube", "dw")) == 1
    before = dashboard.pixels("hypercube")
    dashboard.eventually(lambda: dashboard.pixels("hypercube") != before)

    dashboard.pause()
    [whole] = dashboard.column("hypercube", "dw")
    dashboard.page.mouse.move(*dashboard.point("hypercube", 0.5, 0.5))
    dashboard.page.get_by_title("Box Zoom").first.click()
    dashboard.drag("hypercube", (0.05, 0.4), (0.3, 0.7))
    dashboard.eventually(lambda: dashboard.column("hypercube", "dw")[0] < whole / 2)


def test_the_published_sampler_shows_its_stick_weights(dashboard):
    assert not dashboard.on_plot("sticks", "model.visible")
    dashboard.page.get_by_role("switch", name="More settings").click()
    dashboard.choose("Algorithm", "published")
    weights = dashboard.eventually(lambda: dashboard.column("sticks", "weight"))
    assert len(weights) == 100 and sum(weights) == pytest.approx(1)
    for algorithm in ["fast", "published"] * 2:  # A swap of plots beside new data could fault in the browser.
        dashboard.choose("Algorithm", algorithm)
        shown = algorithm == "published"
        dashboard.eventually(lambda shown=shown: dashboard.on_plot("sticks", "model.visible") == shown)
