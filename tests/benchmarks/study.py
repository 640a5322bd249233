"""The DPMUnc paper's simulation study: dpscope's default beside the paper's model and its comparators"""

import itertools
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from tests.benchmarks import study_fits
from tests.benchmarks.common import heading, row
from tests.benchmarks.comparators import every_method
from tests.benchmarks.study_fits import CASES, MODELS, NOISES, UNCERTAINTIES, score, simulated

FIGURES = Path(__file__).resolve().parents[2] / "assets" / "figures"
STYLES = {
    "Default": ("#1c2430", "--"),
    "DPMUnc": ("#1a68a8", "-"),
    "DPMZeroUnc": ("#e07b1a", "-"),
    "k-means": ("#2a9d70", "-"),
    "Representative k-means": ("#2a9d70", ":"),
    "Gaussian mixture": ("#9a6fdc", "-"),
    "Representative Gaussian mixture": ("#9a6fdc", ":"),
    "fuzcluster": ("#c8445c", "-"),
    "Bhattacharyya tree": ("#6b7785", "-"),
}
BORROW_K = ("fuzcluster", "Bhattacharyya tree")


def baselines(case):
    example, rng = simulated(case), np.random.default_rng([*case, 1])
    found = every_method(example.data.values, example.data.variances, len(set(example.truth)), rng)
    return [score(case, method, labels, example.truth) for method, labels in found.items()]


def calibration(deciles, *by):
    sums = deciles.groupby([*by, "decile"])[["pairs", "similarity", "together"]].sum()
    return sums[["similarity", "together"]].div(sums["pairs"], axis=0)


def print_tables(scores, deciles):
    accuracy = scores.groupby(["N", "U", "method"])["ARI"]
    print(f"\nMean ARI. The largest standard error is {accuracy.sem().max():.3f}.\n")
    heading("N", "U", *STYLES)
    for setting, means in accuracy.mean().unstack()[list(STYLES)].iterrows():
        row(*map(str, setting), *(f"{mean:.2f}" for mean in means))
    print()
    heading("Method", "Mean ARI", "K = 1", "K = 2", "K = 3", "K = 4", "K > 4", "Mean ARI, K known")
    means = scores.groupby("method")["ARI"].mean().map("{:.3f}".format)
    for method in (*STYLES, "Default, VI"):
        clusters = scores.loc[scores["method"] == method, "K"].clip(upper=5)
        shares = (f"{(clusters == k).mean():.0%}" for k in range(1, 6))
        row(method, means[method], *shares, means.get(f"{method}, K known", ""))
    print()
    print_calibration(deciles)


def print_calibration(deciles):
    heading(
        "Share together, by similarity", *(f"{tenth / 10:g} to {(tenth + 1) / 10:g}" for tenth in range(10))
    )
    table = calibration(deciles, "model")
    for model in deciles["model"].unique():
        row(model, *(f"{value:.2f}" for value in table.loc[model, "together"]))


def draw(name, x_label, y_label, plot):
    """A panel for each N, filled by `plot(axes, noise)`."""
    from matplotlib.figure import Figure

    figure = Figure((10, 3.3), layout="constrained")
    panels = figure.subplots(1, len(NOISES), sharex=True, sharey=True)
    for axes, noise in zip(panels, NOISES, strict=True):
        plot(axes, noise)
        axes.set(title=f"N = {noise}", xlabel=x_label)
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.2)
    panels[0].set_ylabel(y_label)
    legend = panels[0].get_legend_handles_labels()
    figure.legend(*legend, loc="outside lower center", ncols=5, frameon=False)
    FIGURES.mkdir(exist_ok=True)
    figure.savefig(FIGURES / f"study-{name}.png", dpi=90)


def draw_figures(scores, deciles):
    accuracy = scores.groupby(["N", "method", "U"])["ARI"].mean()
    own_k = scores[~scores["method"].isin(BORROW_K)]
    sizes = pd.crosstab([own_k["N"], own_k["method"]], own_k["K"].clip(upper=6), normalize="index")
    calibrated = calibration(deciles, "N", "model")

    def by_method(table, ticks, labels, axes, noise):
        for method in filter(table.index.unique("method").__contains__, STYLES):
            colour, dash = STYLES[method]
            axes.plot(table.loc[noise, method], dash, color=colour, marker="o", markersize=3, label=method)
        axes.set_xticks(ticks, labels)

    def by_model(axes, noise):
        axes.plot([0, 1], [0, 1], ":", color="#6b7785", label="Perfect calibration")
        for model in MODELS:
            (colour, dash), points = STYLES[model], calibrated.loc[noise, model].to_numpy().T
            axes.plot(*points, dash, color=colour, marker="o", markersize=4, label=model)

    draw("ari", "Uncertainty, U", "Mean ARI", partial(by_method, accuracy, UNCERTAINTIES, UNCERTAINTIES))
    ticks = range(1, 7), [*"12345", "6+"]
    draw("clusters", "Inferred K", "Share of data sets", partial(by_method, sizes.stack(), *ticks))
    draw("calibration", "Posterior similarity", "Share truly together", by_model)


def main():
    scores, deciles = study_fits.main()
    others = pd.DataFrame(itertools.chain(*study_fits.on_every_core(baselines, CASES)))
    scores = pd.concat([scores, others], ignore_index=True)
    print_tables(scores, deciles)
    draw_figures(scores, deciles)
