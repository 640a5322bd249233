"""A result as one HTML file that opens offline."""

from dataclasses import replace

import numpy as np
import pandas as pd
from bokeh.embed import components
from bokeh.models import Plot, Row
from bokeh.resources import Resources
from holoviews import render

from dashboard.components.theme import ASSETS, markup
from dashboard.plots import positions
from dashboard.plots.run_plots import RunPlots
from dashboard.plots.scene import Scene
from dashboard.plots.style import BACKGROUND_COLOURS, PALETTE
from sampler.data import Counts
from sampler.formats.findings import findings
from sampler.formats.reading import describe
from sampler.formats.text.choices import counted
from sampler.result import Result
from sampler.runtime.snapshot import Snapshot
from sampler.tuning import values

MOST_ROWS = 5_000
FOLDED = ("Clones", "Items")
"""The long tables."""
CAPTIONS = {
    "Items": "By cluster of the point estimate. Rings mark the clusters' positions.",
    "Uncertainty arrows": "From latent position ○ to observation ● ± 1 SE, for up to 200 items.",
    "Posterior similarity": "How often two items share a cluster, for up to 200 items.",
    "Cluster counts": "A line for each chain, burn-in shaded; the posterior (bars) and the prior (line).",
    "Concentration α": "The same for α. Draws below 0.001 lie on the dotted floor.",
    "Cluster positions": "Each cluster's posterior mean in each sample. Hover for the figures.",
    "Fit check": positions.FIT_CAPTION,
}


def report(result: Result) -> str:
    script, plots = components([Row(children=[*row], sizing_mode="stretch_both") for row in _figures(result)])
    cards = [
        markup("<section><h2>{}</h2><p>{}</p>", *words) + f'<div class="plot">{plot}</div></section>'
        for words, plot in zip(CAPTIONS.items(), plots, strict=True)
    ]
    # Bokeh's own template would add links to the scripts of every Panel model that has been imported.
    bokeh = Resources("inline", components=["bokeh"]).js_raw
    summary, diagnostics, items = result.summary(), result.diagnostics, result.assignments
    lines = [*describe(result.data), "Likelihood: {name}. {reason}".format(**summary["likelihood"])]
    for change in result.snapshot.changes:
        lines.append(f"Changed at iteration {change.iterations[0]:,}: {values.describe(change.settings)}.")
    if not summary["complete"]:
        lines.append("The run was stopped before its end.")
    if isinstance(result.data, Counts):
        lines.append(positions.NESTING)
    if len(items) > MOST_ROWS:
        lines.append(f"The table of items has {MOST_ROWS:,} rows, notes first. assignments.tsv has them all.")
        items = items.iloc[np.argsort(items["note"].to_numpy() == "", kind="stable")[:MOST_ROWS]]
    tables = {
        "Clusters": result.clusters,
        **({} if result.clones is None else {"Clones": result.clones}),
        "Diagnostics": pd.DataFrame({"R-hat": diagnostics.rhat, "ESS": diagnostics.ess}).reset_index(
            names="of"
        ),
        "Settings": pd.DataFrame(
            [(k, str(v)) for k, v in summary["settings"].items()], columns=["setting", "value"]
        ),
        "Items": items.astype({"cluster": object}),
    }
    return (
        (ASSETS / "report.html")
        .read_text(encoding="utf-8")
        .format(
            headline=markup("{}", _headline(result)),
            findings="<br>".join(markup("<b>{}:</b> {}", *finding) for finding in findings(result).items()),
            account=markup("<li>{}</li>" * len(lines), *lines),
            key=_key(result),
            cards="".join(cards),
            tables="".join(_table(title, table) for title, table in tables.items()),
            version=summary["version"],
            scripts="".join(f"<script>{code}</script>" for code in bokeh) + script,
        )
    )


def _headline(result: Result) -> str:
    return f"{counted(result.labels.max(), 'cluster')} of {counted(len(result.labels), 'item')}"


def _colours(result: Result) -> list[str]:
    return np.resize(PALETTE, result.labels.max()).tolist()


def _key(result: Result) -> str:
    greys = [(kind.title, BACKGROUND_COLOURS[kind]) for kind in result.backgrounds]
    entry = '<span><i style="background: {1}"></i>{0}</span>'
    return "".join(markup(entry, *parts) for parts in [*enumerate(_colours(result), 1), *greys])


def _table(title: str, table: pd.DataFrame) -> str:
    with pd.option_context("display.max_colwidth", None):
        html = table.fillna(np.nan).to_html(index=False, border=0, na_rep="", float_format="{:.4g}".format)
    return (
        f"<details {'' if title in FOLDED else 'open'}><summary>{title}</summary><div>{html}</div></details>"
    )


def _figures(result: Result) -> list[list[Plot]]:
    """The Live tab's plots, of the point estimate instead of a draw, and those of the Results tab."""
    plots, snapshot = RunPlots(), _at_the_estimate(result)
    scene = Scene(snapshot.model)
    plots.show(scene, (scene.axes[0], scene.axes[1] if len(scene.axes) > 1 else None))
    plots.draw(snapshot, plots.compose(snapshot), result.diagnostics)
    colours = _colours(result)
    table = positions.long_table(result.clusters, list(result.data.samples), colours)
    views = positions.heat_map(table), positions.spreads(result.clusters, colours)
    counts, alpha = plots.counts, plots.alpha
    rows: list[list[Plot]] = [[plots.hypercube.figure], [plots.arrows.figure], [plots.similarity.figure]]
    rows += [[counts.figure, counts.margin], [alpha.figure, alpha.margin]]
    return rows + [[render(view, backend="bokeh")] for view in views]


def _at_the_estimate(result: Result) -> Snapshot:
    """The result's snapshot, with the point estimate in place of the first chain's current draw."""
    first, *others = result.snapshot.chains
    labels = result.estimate.astype(np.uint8)
    state = replace(first.state, labels=labels, positions=result.median_positions, stick_weights=np.empty(0))
    return replace(result.snapshot, chains=(replace(first, state=state), *others))
