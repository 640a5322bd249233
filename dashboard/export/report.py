"""A result as one HTML file that opens offline."""

from base64 import b64encode
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from bokeh.document import Document
from bokeh.embed import components
from bokeh.io.doc import patch_curdoc
from bokeh.models import Plot, Row
from bokeh.resources import Resources
from holoviews import render
from holoviews.core import Dimensioned

from dashboard.components.theme import ASSETS, markup
from dashboard.export.settings_used import settings_used
from dashboard.figures.files import tree_svg
from dashboard.plots import positions
from dashboard.plots.run_plots import RunPlots
from dashboard.plots.scene import Scene
from dashboard.plots.style import BACKGROUND_COLOURS
from sampler.formats.assemble.cohort import patient_of
from sampler.formats.findings import best_tree, drivers_by_cluster, findings
from sampler.formats.reading import describe
from sampler.formats.text.choices import counted, listed
from sampler.posterior.diagnostics import spell_rhat
from sampler.result import Result
from sampler.runtime.snapshot import Snapshot
from sampler.tuning import values

MOST_ROWS = 5_000
FOLDED = ("Clones", "Clusters", "Items")
"""The long tables."""
FIRST_FINDINGS = ("Clones", "Trunk", "Tree", "Drivers", "Suspect", "In no clone", "Model fit", "Verdict")
HEIGHT, ITEMS_HEIGHT, HALF_WIDTH = 330, 560, 560
"""Pixels. A plot that needs more than HALF_WIDTH has a row to itself."""
ITEMS_FRAME = (440, 480)
TREE_CAPTION = "A branch is as long as its mutations are many. P is the probability of a clone's parent."
CAPTIONS = {
    "Items": "By cluster of the point estimate. Rings mark the clusters, numbered as in the tables.",
    "Uncertainty arrows": "From latent position ○ to observation ● ± 1 SE, for up to 200 items.",
    "Posterior similarity": "How often two items share a cluster, for up to 200 items.",
    "Fit check": positions.FIT_CAPTION,
    "Cluster counts": "A line for each chain, burn-in shaded; the posterior (bars) and the prior (line).",
    "Concentration α": "The same for α. Draws below 0.001 lie on the dotted floor.",
}


class Figure(NamedTuple):
    plots: list[Plot]
    width: int = 0  # the least
    height: int = HEIGHT


def report(result: Result, ids: np.ndarray | None = None) -> str:
    """The findings first, then the evidence for them, the method, the long tables and the traces.

    `ids` are as for `Scene.for_files`.
    """
    scene = Scene.for_files(result, ids)
    script, cards = _cards(result, scene)
    # Bokeh's own template would add links to the scripts of every Panel model that has been imported.
    bokeh = Resources("inline", components=["bokeh"]).js_raw
    summary, diagnostics, account = result.summary(), result.diagnostics, _account(result)
    rhat = pd.Series(diagnostics.rhat).map(spell_rhat, na_action="ignore")
    convergence = pd.DataFrame({"R-hat": rhat, "ESS": diagnostics.ess}).reset_index(names="of")
    return (
        (ASSETS / "report.html")
        .read_text(encoding="utf-8")
        .format(
            headline=markup("{}", _headline(result)),
            findings="".join(markup("<dt>{}</dt><dd>{}</dd>", *each) for each in _findings(result).items()),
            key=_key(result, scene.colours_of(result.estimate)),
            tree=_tree(result, ids),
            overview=_html(_overview(result)),
            cards="".join(cards[:-2]),
            likelihood=markup(
                "<b>Likelihood: {}.</b> {}", *map(summary["likelihood"].get, ("name", "reason"))
            ),
            account=markup("<li>{}</li>" * len(account), *account),
            settings=_table("Settings", settings_used(result)),
            tables=_long_tables(result),
            diagnostics=_table("Diagnostics", convergence),
            traces="".join(cards[-2:]),
            version=summary["version"],
            scripts="".join(f"<script>{code}</script>" for code in bokeh) + script,
        )
    )


def _findings(result: Result) -> dict[str, str]:
    found = findings(result)
    if result.clones is not None:
        clones, samples = counted(result.labels.max(), "clone"), counted(result.data.shape[1], "sample")
        found["Clones"] = (
            f"{clones} in {samples}, holding {counted(int((result.labels > 0).sum()), 'mutation')}."
        )
    if result.snapshot.status != "finished":
        found["Verdict"] += " The run was stopped before its end."
    return {heading: found[heading] for heading in FIRST_FINDINGS if heading in found} | found


def _account(result: Result) -> list[str]:
    changes = [
        f"Changed at iteration {change.iterations[0]:,}: {values.describe(change.settings)}."
        for change in result.snapshot.changes
    ]
    return describe(result.data) + changes


def _tree(result: Result, ids: np.ndarray | None) -> str:
    """An image, since the style sheet of an inline SVG would apply to the whole page."""
    svg = tree_svg(result, ids)
    card = '<section><h3>Clone tree</h3><p>{}</p><img alt="The best tree" src="data:image/svg+xml;base64,{}">'
    return markup(card + "</section>", TREE_CAPTION, b64encode(svg.encode()).decode()) if svg else ""


def _overview(result: Result) -> pd.DataFrame:
    """A row for each cluster, in the order of the tree, with its parent, its drivers and its flags."""
    table, tree = result.clusters[["cluster", "size", "note"]].copy(), best_tree(result)
    if drivers := drivers_by_cluster(result):
        table.insert(2, "drivers", [listed(drivers.get(number, [])) for number in table["cluster"]])
    if tree is None:
        return table
    table.insert(2, "parent", [str(parent) if parent > 0 else "none" for parent in tree.parents])
    table.insert(3, "P(parent)", tree.edges["probability"].map("{:.2f}".format))
    notes = zip(table["note"], tree.edges["note"], strict=True)
    table["note"] = ["; ".join(filter(None, both)) for both in notes]
    return table.iloc[positions.tree_order(result)]


def _long_tables(result: Result) -> str:
    items, remark = result.assignments, ""
    if len(items) > MOST_ROWS:
        remark = (
            f"<p>The table of items has {MOST_ROWS:,} rows, notes first. assignments.tsv has them all.</p>"
        )
        items = items.iloc[np.argsort(items["note"].to_numpy() == "", kind="stable")[:MOST_ROWS]]
    tables = {
        "Clusters": result.clusters,
        "Clones": result.clones,
        "Items": items.astype({"cluster": object}),
    }
    return "".join(_table(title, table) for title, table in tables.items() if table is not None) + remark


def _headline(result: Result) -> str:
    found = f"{counted(result.labels.max(), 'cluster')} of {counted(len(result.labels), 'item')}"
    patient = patient_of(result.data)
    return f"Patient {patient}: {found}" if patient else found


def _key(result: Result, colours: list[str]) -> str:
    greys = [(kind.title, BACKGROUND_COLOURS[kind]) for kind in result.backgrounds]
    entry = '<span><i style="background: {1}"></i>{0}</span>'
    return "".join(markup(entry, *parts) for parts in [*enumerate(colours, 1), *greys])


def _html(table: pd.DataFrame) -> str:
    with pd.option_context("display.max_colwidth", None):
        return table.fillna(np.nan).to_html(index=False, border=0, na_rep="", float_format="{:.4g}".format)


def _table(title: str, table: pd.DataFrame) -> str:
    state = "" if title in FOLDED else "open"
    return f"<details {state}><summary>{title}</summary><div>{_html(table)}</div></details>"


def _cards(result: Result, scene: Scene) -> tuple[str, list[str]]:
    """Bokeh's script, and a titled box for each figure. The last two are the traces."""
    figures = _figures(result, scene)
    captions = {"Cluster positions": positions.tiles_caption(result), **CAPTIONS}
    script, plots = components([Row(children=[*each.plots], sizing_mode="stretch_both") for each in figures])
    cards = [
        markup(
            '<section class="{}"><h3>{}</h3><p>{}</p>', "wide" if figure.width > HALF_WIDTH else "", *words
        )
        + f'<div class="plot" style="height: {figure.height}px; min-width: {figure.width}px">{plot}</div>'
        + "</section>"
        for words, figure, plot in zip(captions.items(), figures, plots, strict=True)
    ]
    return script, cards


def _figures(result: Result, scene: Scene) -> list[Figure]:
    """The Live tab's plots, of the point estimate instead of a draw, and those of the Results tab."""
    plots, snapshot = RunPlots(), _at_the_estimate(result)
    plots.hypercube.marks.frame = ITEMS_FRAME
    axes = scene.axes[0], scene.axes[1] if len(scene.axes) > 1 else None
    plots.show(scene, axes, in_pairs=scene.has_pairs)
    plots.draw(snapshot, plots.compose(snapshot, estimate=result.estimate), result.diagnostics)
    colours = scene.colours_of(result.estimate)
    table = positions.long_table(result.clusters, list(result.data.samples), colours)
    tiles = positions.heat_map(positions.in_tree_order(table, result), snapshot.model.quantity)
    width, height = positions.least_size(table)
    return [
        Figure([_rendered(tiles)], width, max(height, ITEMS_HEIGHT)),
        Figure([plots.hypercube.figure], height=ITEMS_HEIGHT),
        Figure([plots.arrows.figure]),
        Figure([plots.similarity.figure]),
        Figure([_rendered(positions.spreads(result.clusters, colours))]),
        Figure([plots.counts.figure, plots.counts.margin]),
        Figure([plots.alpha.figure, plots.alpha.margin]),
    ]


def _at_the_estimate(result: Result) -> Snapshot:
    """The result's snapshot, with the point estimate in place of the first chain's current draw."""
    first, *others = result.snapshot.chains
    labels = result.estimate.astype(np.uint8)
    state = replace(first.state, labels=labels, positions=result.median_positions, stick_weights=np.empty(0))
    return replace(result.snapshot, chains=(replace(first, state=state), *others))


def _rendered(plot: Dimensioned) -> Plot:
    """Without a document of its own, HoloViews would set its theme on the open page, from this thread."""
    document = Document()  # Bokeh holds it only weakly.
    with patch_curdoc(document):
        return render(plot, backend="bokeh")
