"""The DPMUnc paper's simulation study: dpscope beside k-means, a Gaussian mixture and a tree"""

import itertools
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn import config_context
from sklearn.cluster import KMeans
from sklearn.mixture import GaussianMixture

from tests.benchmarks import study_fits
from tests.benchmarks.common import heading, row
from tests.benchmarks.study_fits import CASES, MODELS, NOISES, UNCERTAINTIES, score, simulated

FIGURES = Path(__file__).resolve().parents[2] / "assets" / "figures"
SIZES = range(1, 7)
ASPECTS, REFERENCES = (0.25, 0.5, 0.75, 1), 100
STYLES = {
    "DPMUnc, PEAR": ("#1a68a8", "-"),
    "DPMUnc, VI": ("#1a68a8", "--"),
    "DPMZeroUnc, PEAR": ("#e07b1a", "-"),
    "DPMZeroUnc, VI": ("#e07b1a", "--"),
    "k-means": ("#2a9d70", "-"),
    "Gaussian mixture": ("#9a6fdc", "-"),
    "Bhattacharyya tree": ("#6b7785", "-"),
}


def k_means_path(points):
    """The labels and the log of the sum of squares, for each K."""
    found = [KMeans(k, init="random", n_init=25 if k > 1 else 1, random_state=0).fit(points) for k in SIZES]
    return [fit.labels_ for fit in found], np.log([fit.inertia_ for fit in found])


@cache
def reference(items):
    """E log W for uniform points in a 1 x aspect box, as aspect x K.

    A box's size adds one constant for all K, so these few boxes serve every data set in two dimensions.
    """
    boxes = np.random.default_rng(0).random((REFERENCES, items, 2))
    return np.array([np.mean([k_means_path(box * [1, a])[1] for box in boxes], axis=0) for a in ASPECTS])


def k_means(points):
    """At the greatest gap statistic, with the box along the principal axes (Tibshirani et al. 2001)."""
    centred = points - points.mean(axis=0)
    short, long = sorted(np.ptp(centred @ np.linalg.svd(centred)[2].T, axis=0))
    expected = [np.interp(short / long, ASPECTS, column) for column in reference(len(points)).T]
    labels, observed = k_means_path(points)
    return labels[np.argmax(expected - observed)]


def gaussian_mixture(points):
    """The least BIC. A component of under three points has an unbounded likelihood, and is ruled out."""
    found = []
    for k, kind in itertools.product(SIZES, ("spherical", "diag", "tied", "full")):
        mixture = GaussianMixture(k, covariance_type=kind, random_state=0)
        labels = mixture.fit_predict(points)
        if kind == "tied" or np.bincount(labels, minlength=k).min() >= 3:
            found.append((mixture.bic(points), labels))
    return min(found, key=lambda candidate: candidate[0])[1]


def bhattacharyya(values, variances):
    """Between each two normals with diagonal covariance, in scipy's condensed order."""
    i, j = np.triu_indices(len(values), 1)
    mean, product = (variances[i] + variances[j]) / 2, variances[i] * variances[j]
    return ((values[i] - values[j]) ** 2 / (8 * mean) + np.log(mean**2 / product) / 4).sum(axis=1)


def baselines(case):
    example = simulated(case)
    values, variances = example.data.values, example.data.variances
    with config_context(assume_finite=True, skip_parameter_validation=True):
        found = {"k-means": k_means(values), "Gaussian mixture": gaussian_mixture(values)}
    tree = linkage(bhattacharyya(values, variances), "complete")
    found["Bhattacharyya tree"] = fcluster(tree, len(set(found["k-means"])), "maxclust")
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
    heading("Method", "Mean ARI", "K = 1", "K = 2", "K = 3", "K = 4", "K > 4")
    for method in STYLES:
        own = scores[scores["method"] == method]
        shares = (f"{(own['K'].clip(upper=5) == k).mean():.0%}" for k in range(1, 6))
        row(method, f"{own['ARI'].mean():.3f}", *shares)
    print()
    heading("Decile", *map(str, range(1, 11)))
    table = calibration(deciles, "model")
    for model, column in itertools.product(MODELS, table):
        row(f"{model}, {column}", *(f"{value:.2f}" for value in table.loc[model, column]))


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
    figure.legend(*legend, loc="outside lower center", ncols=4, frameon=False)
    FIGURES.mkdir(exist_ok=True)
    figure.savefig(FIGURES / f"study-{name}.png", dpi=90)


def draw_figures(scores, deciles):
    accuracy = scores.groupby(["N", "method", "U"])["ARI"].mean()
    own_k = scores[scores["method"] != "Bhattacharyya tree"]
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
            colour = STYLES[f"{model}, PEAR"][0]
            axes.plot(
                *calibrated.loc[noise, model].to_numpy().T, "o-", color=colour, markersize=4, label=model
            )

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
