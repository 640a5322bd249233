"""HoloViews views of a result: where each cluster sits in each sample, and how surely."""

from typing import Any

import holoviews as hv
import holoviews.plotting.bokeh
import numpy as np
import pandas as pd
from bokeh.models import AllLabels, NoOverlap

from dashboard.plots.style import ACCENT, INK
from sampler.formats.findings import best_tree
from sampler.models.model import Quantity
from sampler.result import Result

NESTING = "Clones nest, so a sample's fractions need not sum to 1."
FIT_CAPTION = (
    "How far each cluster's items lie from it, against what the likelihood expects. "
    "A cluster far above the line may hold several groups, or need more overdispersion."
)
CLONES_CAPTION = (
    "What each clone most probably is in each sample. "
    "The darkest tiles are clonal, and the palest absent. Hover for the probability."
)
STATUS_COLOURS = {"absent": "#eef1f4", "subclonal": "#c3e0f7", "present": "#9ccdf3", "clonal": "#62aeea"}
MOST_WORDS = (16, 6)
"""The most clusters and samples whose tiles have room for words."""
LABEL_PIXELS = 12
"""The least height of a row of tiles, and width of a column, that leaves room for its label."""


def _tidy(plot: Any, _: hv.Element) -> None:
    # HoloViews prefers WebGL, which is slow without a graphics card.
    plot.state.update(output_backend="canvas", name="positions")
    for axis in plot.state.axis:
        axis.major_label_policy = NoOverlap(min_distance=0)


def _label_every_tile(plot: Any, _: hv.Element) -> None:
    for axis, tiles in zip(plot.state.axis, (plot.state.x_range, plot.state.y_range), strict=True):
        axis.update(major_label_policy=AllLabels(), major_tick_out=0)
        if len(tiles.factors) > MOST_WORDS[0]:
            axis.major_label_text_font_size = f"{LABEL_PIXELS - 2}px"


TOOLTIPS = [
    ("cluster (size)", "@cluster"),
    ("sample", "@sample"),
    ("position", "@position"),
    ("95% interval", "@low to @high"),
]
FRAME = {
    "backend": "bokeh",
    "responsive": True,
    "toolbar": None,
    "default_tools": [],
    "shared_axes": False,
    "hooks": [_tidy],
    "hover_tooltips": TOOLTIPS,
}
OVERLAY = {"backend": "bokeh", "show_grid": True, "toolbar": None, "shared_axes": False, "hooks": [_tidy]}


def long_table(clusters: pd.DataFrame, samples: list[str], colours: list[str]) -> pd.DataFrame:
    """One row for each cluster in each sample."""
    # By position, since a sample may itself be called "size" or "note".
    numbers = clusters.iloc[:, 2 : 2 + 3 * len(samples)].to_numpy(float).reshape(-1, 3)
    table = pd.DataFrame(numbers, columns=["position", "low", "high"])
    table["sample"] = samples * len(clusters)
    names = [f"{number} ({size:,})" for number, size in clusters.iloc[:, :2].to_numpy()]
    if clusters.columns[-1] == "trunk":
        names = [
            f"{name}, trunk" if trunk else name for name, trunk in zip(names, clusters["trunk"], strict=True)
        ]
    each = {"cluster": names, "colour": colours}
    return table.assign(**{name: np.repeat(column, len(samples)) for name, column in each.items()})


def tree_order(result: Result) -> np.ndarray:
    """The clusters from 0, each clone before its descendants and last those that fit no tree, or by size."""
    tree = best_tree(result)
    return np.array([*tree.order, *tree.left_off]) - 1 if tree else np.arange(result.labels.max())


def in_tree_order(table: pd.DataFrame, result: Result) -> pd.DataFrame:
    """`table` is the `long_table`. Its rows keep their index."""
    rows = np.arange(len(table)).reshape(result.labels.max(), -1)
    return table.iloc[rows[tree_order(result)].ravel()]


def tiles_caption(result: Result) -> str:
    caption = f"Each cluster's posterior mean {result.snapshot.model.quantity.in_a_sentence} in each sample."
    if best_tree(result):
        caption += " Descendants follow their ancestor."
    return caption if result.clones is None else f"{caption} {NESTING}"


def least_size(table: pd.DataFrame) -> tuple[int, int]:
    """The width and height in pixels at which a map of tiles has room for every label."""
    columns, rows = table[["sample", "cluster"]].nunique()
    names = 7 * table["sample"].str.len().max() if _label_rotation(table) else 0
    return int(LABEL_PIXELS * columns + 190), int(LABEL_PIXELS * rows + names + 60)


def _tiles(table: pd.DataFrame) -> dict[str, Any]:
    """The options that the maps of clusters by samples share."""
    width, height = least_size(table)
    return {
        "invert_yaxis": True,
        "ylabel": "Cluster (size)",
        "xrotation": _label_rotation(table),
        "min_width": width,
        "min_height": height,
        "hooks": [_tidy, _label_every_tile],
    }


def heat_map(table: pd.DataFrame, quantity: Quantity) -> hv.HeatMap:
    reach = float(table["position"].abs().max()) or 1.0
    ramp = [f"{ACCENT}{opacity:02x}" for opacity in range(15, 256, 4)]
    signed = bool((table["position"] < 0).any())
    negative = [f"#e5535f{colour[-2:]}" for colour in reversed(ramp)] if signed else []
    return hv.HeatMap(table, ["sample", "cluster"], ["position", "low", "high"]).opts(
        cmap=negative + ramp,
        clim=(-reach if signed else 0, reach),
        colorbar=True,
        colorbar_opts={"width": 8},
        clabel=quantity.value,
        xlabel="Dimension" if quantity is Quantity.VALUE else "Sample",
        **FRAME | _tiles(table),
    )


def statuses(table: pd.DataFrame, clones: pd.DataFrame) -> hv.Overlay:
    """`table` is the `long_table`, whose index is that of `Result.clones`."""
    table = table.assign(status=clones["status"], probability=clones["probability"].map("{:.0%}".format))
    table["level"] = table["status"].map(list(STATUS_COLOURS).index)
    table["words"] = table["status"] + "\n" + table["probability"]
    tooltips = [*TOOLTIPS[:2], ("status", "@status"), ("probability", "@probability")]
    tiles = hv.HeatMap(table, ["sample", "cluster"], ["level", "status", "probability"]).opts(
        cmap=list(STATUS_COLOURS.values()),
        clim=(-0.5, len(STATUS_COLOURS) - 0.5),
        line_color="#fff",
        **FRAME | {"hover_tooltips": tooltips},
    )
    room = (table[["cluster", "sample"]].nunique().to_numpy() <= MOST_WORDS).all()
    words = hv.Labels(table if room else table[:0], ["sample", "cluster"], "words").opts(
        text_color="#10161d", text_font_size="11px", backend="bokeh", default_tools=[]
    )
    return (tiles * words).opts(xlabel="Sample", **OVERLAY | _tiles(table) | {"show_grid": False})


def intervals(table: pd.DataFrame, quantity: str) -> hv.Overlay:
    """Each sample's clusters side by side, as a point on its 95% interval."""
    sample, names = pd.factorize(table["sample"])
    cluster, clusters = pd.factorize(table["cluster"])
    table = table.assign(x=sample + 0.7 * ((cluster + 0.5) / len(clusters) - 0.5))
    bars = hv.Segments(table.assign(x1=table["x"]), ["x", "low", "x1", "high"], "colour")
    points = hv.Scatter(table, "x", ["position", "low", "high", "cluster", "sample", "colour"])
    return (
        bars.opts(color="colour", line_width=1.5, line_alpha=0.6, backend="bokeh", default_tools=[])
        * points.opts(color="colour", size=7 if len(table) < 100 else 5, **FRAME)
    ).opts(
        # Bokeh would typeset a name between double dollar signs as TeX.
        xticks=[(j, name.replace("$$", "$\u200b$")) for j, name in enumerate(names)],
        xlim=(-0.5, len(names) - 0.5),
        xlabel="Sample or dimension",
        ylabel=quantity,
        xrotation=_label_rotation(table),
        **OVERLAY,
    )


def spreads(clusters: pd.DataFrame, colours: list[str]) -> hv.Overlay:
    columns = ["expected_spread", "observed_spread", "cluster", "size"]
    table = clusters[columns].assign(
        colour=colours, width=7 + 15 * np.sqrt(clusters["size"] / clusters["size"].max())
    )
    reach = 1.1 * float(np.nanmax(table[columns[:2]].to_numpy(), initial=0)) or 1.0
    tooltips = [
        ("cluster", "@cluster"),
        ("size", "@size"),
        ("observed", "@observed_spread"),
        ("expected", "@expected_spread"),
    ]
    points = hv.Points(table.dropna(), columns[:2], [*columns[2:], "colour", "width"]).opts(
        color="colour",
        size="width",
        alpha=0.85,
        **FRAME | {"hover_tooltips": tooltips},
    )
    line = hv.Curve([(0, 0), (reach, reach)]).opts(
        color=INK, line_dash="dashed", backend="bokeh", default_tools=[]
    )
    return (line * points).opts(
        xlim=(0, reach), ylim=(0, reach), xlabel="Expected spread", ylabel="Observed spread", **OVERLAY
    )


def _label_rotation(table: pd.DataFrame) -> int:
    names = table["sample"].unique()
    return 90 if len(names) * (max(map(len, names)) + 1) > 45 else 0
