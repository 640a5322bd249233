"""Placing, against sums that are written out here with SciPy's distributions."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy import integrate, stats
from scipy.special import gammaln

import sampler
from sampler import CopyNumber, Counts, InputError, Measurements, simulate
from sampler.cli.main import main
from sampler.formats import saved

PLAIN = {"overdispersion": "none", "tail": "off", "germline": "off", "noise": "off"}
SHORT = {"iterations": 40, "chains": 1}


def weight_of_new(result, clusters):
    settings, items = result.settings, len(result.labels) + 1
    prior = stats.gamma(settings.alpha_shape, scale=1 / settings.alpha_rate)
    alpha = np.exp(np.linspace(-30, 8, 2000))
    v = prior.pdf(alpha) * alpha ** (clusters + 1) * np.exp(gammaln(alpha) - gammaln(alpha + items))
    return v @ alpha / v.sum()


def by_hand(result, at_position, alone, in_background=None):
    """For one item: new, each cluster, any background. The groups must be far apart."""
    draws, chances = result.snapshot.chains[0].draws, []
    for labels, first, trace in zip(draws.labels, draws.offsets, draws.trace, strict=True):
        weights = np.zeros(1 + result.labels.max() + bool(in_background))
        weights[0] = weight_of_new(result, trace["clusters"]) * alone(trace)
        for k in range(trace["clusters"]):
            name = np.bincount(result.labels[labels == k]).argmax() or -1
            weights[name] += (labels == k).sum() * at_position(draws.positions[first + k].astype(float))
        if in_background:
            weights[-1] += ((labels >= 250).sum() + 1) * in_background
        chances.append(weights / weights.sum())
    return np.mean(chances, axis=0)


def chances(result, new):
    return result.predict(new).filter(regex="^p_").to_numpy()


@pytest.fixture(scope="module")
def binomial():
    alt = np.random.default_rng(0).binomial(200, np.repeat([[0.4, 0.4], [0.1, 0.3]], [12, 8], axis=0))
    return sampler.fit(Counts(alt, np.full(alt.shape, 200)), position_prior="sparse", **PLAIN, **SHORT)


def test_binomial_reads(binomial):
    alt, depth = np.array([[5, 7], [3, 0], [19, 0]]), np.array([[20, 20], [12, 0], [20, 20]])
    for found, k, n in zip(chances(binomial, Counts(alt, depth)), alt, depth, strict=True):
        expected = by_hand(
            binomial,
            lambda p, k=k, n=n: stats.binom.pmf(k, n, p[0]).prod(),
            lambda _, k=k, n=n: stats.betabinom.pmf(k, n, 0.5, 1).prod(),
        )
        assert found == pytest.approx(expected, abs=1e-6)


def test_a_gain_with_the_fits_purity_overdispersion_and_noise():
    purity, precision = 0.6, 300
    alt = np.random.default_rng(0).binomial(1000, np.repeat([0.3, 0.1], [24, 16]))
    settings = PLAIN | {"overdispersion": precision, "noise": "on", "position_prior": "uniform"}
    fitted = Counts(alt, np.full(40, 1000), CopyNumber(purity=purity))
    result = sampler.fit(fitted, purity_check="off", multiplicity="clonal", **settings, **SHORT)
    grid = result.snapshot.model.tables().grid
    reads, copies = [2, 7, 14], 2 * (1 - purity) + 3 * purity

    def mass(k, vaf, precision=precision):
        return stats.betabinom.pmf(k, 30, precision * vaf, precision * (1 - vaf))

    def at(k, f):
        one, two = purity * f / copies, 2 * purity * f / (2 * (1 - f) + f * copies)
        return mass(k, 0.001 + 0.998 * one) + np.where(f < 0.8, np.exp(-12), 1) * mass(k, 0.001 + 0.998 * two)

    new = Counts(reads, [30] * 3, CopyNumber(major=2, purity=0.95))
    for found, k in zip(chances(result, new), reads, strict=True):
        expected = by_hand(
            result,
            lambda p, k=k: at(k, grid.points[(grid.edges[1:-1] <= p[0, 0]).sum()]),
            lambda _, k=k: at(k, grid.points) @ np.diff(grid.edges),
            mass(k, 0.06, 60),
        )
        assert found == pytest.approx(expected, abs=1e-4)


def test_an_uncalled_entry_counts_and_an_absent_sample_does_not():
    alt = np.repeat([[40, 40], [40, 0]], 20, axis=0)
    result = sampler.fit(Counts(alt, 100 * (alt > 0)), uncalled="censored", **PLAIN, **SHORT)
    uncalled, absent = (result.predict(Counts(a, d)) for a, d in (([[40, 0]], [[100, 0]]), ([40], [100])))
    assert uncalled[f"p_{result.labels[-1]}"][0] > 0.97
    assert absent["p_1"][0] == pytest.approx(0.5, abs=0.1)


def test_every_background_has_its_column():
    data = simulate.neutral_tail(items=300).data
    result = sampler.fit(data, tail="on", germline="on", noise="on", iterations=200, chains=1)
    table = result.predict(data)
    assert list(table)[-4:] == ["p_tail", "p_germline", "p_noise", "note"]
    assert table.filter(regex="^p_").sum(axis=1).to_numpy() == pytest.approx(1)
    assert (table["note"] == "neutral tail").any()
    assert (table["cluster"].fillna(0) == result.labels).mean() > 0.95


@pytest.mark.parametrize(("covariance", "learn"), [("diagonal", "off"), ("diagonal", "on"), ("full", "on")])
def test_measurements(covariance, learn):
    noise = np.random.default_rng(0).multivariate_normal([0, 0], [[1, 0.6], [0.6, 1]], 30)
    values = noise + np.repeat([[0, 0], [14, -14]], [18, 12], axis=0)
    settings = {"covariance": covariance, "learn_priors": learn, "outliers": "on", "iterations": 40}
    result = sampler.fit(Measurements(values, np.full((30, 2), 0.1)), chains=1, **settings)
    model = result.snapshot.model
    new = Measurements([[7, -6], [5, np.nan], [-9, -9]], [[30, 10], [9, np.nan], [0, 1]])
    for item, found in enumerate(chances(result, new)):
        seen = ~np.isnan(new.values[item])
        x, s = (
            ((new.values[item] - model.origin) / model.unit)[seen],
            (new.variances[item] / model.unit**2)[seen],
        )

        def at(position, x=x, s=s, seen=seen):
            sigma = position[2:] if covariance == "full" else np.diag(position[1])
            return stats.multivariate_normal.pdf(x, position[0, seen], sigma[np.ix_(seen, seen)] + np.diag(s))

        def alone(trace, x=x, s=s):
            names = "kappa0", "alpha0", "beta0_scale"
            kappa, alpha, beta = (trace[n] if learn == "on" else getattr(result.settings, n) for n in names)
            rho2 = np.geomspace(1e-8, 1e10, 20_000)
            prior = stats.invgamma.pdf(rho2, alpha, scale=beta)
            densities = stats.norm.pdf(x[:, None], 0, np.sqrt(rho2 * (1 + 1 / kappa) + s[:, None]))
            if covariance == "full":
                densities = densities.prod(axis=0)
            return integrate.trapezoid(densities * prior * rho2, np.log(rho2)).prod()

        outlier = (stats.norm.pdf(x, 0, np.sqrt(1 + s)) + stats.cauchy.pdf(x, 0, np.sqrt(1 + s))) / 2
        assert found == pytest.approx(by_hand(result, at, alone, outlier.prod()), abs=1e-4)


def test_samples_are_matched_by_name(binomial):
    alt = pd.DataFrame({"sample 1": [2, 9, 40], "sample 2": [12, 9, 0]}, index=list("abc"))
    table = binomial.predict(Counts(alt, alt * 0 + 40))
    assert list(table) == ["id", "cluster", "probability", "p_new", "p_1", "p_2", "note"]
    assert table["cluster"].fillna(0).tolist()[::2] == [2, 0] and table["note"][2] == "new cluster"
    swapped = alt.iloc[:, ::-1]
    pd.testing.assert_frame_equal(binomial.predict(Counts(swapped, swapped * 0 + 40)), table)


def test_bad_input_is_explained(binomial):
    with pytest.raises(InputError, match=r"no sample named 'liver'\. It has 'sample 1', 'sample 2'"):
        binomial.predict(Counts(pd.DataFrame({"liver": [1]}), pd.DataFrame({"liver": [9]})))
    with pytest.raises(InputError, match="fit is of read counts"):
        binomial.predict(Measurements([[1, 2]], [[1, 1]]))
    with pytest.raises(InputError, match="not DataFrame"):
        binomial.predict(pd.DataFrame([[1, 2]]))
    gained = Counts([10] * 9, [30] * 9, CopyNumber(major=2, purity=1))
    with pytest.raises(InputError, match="new mutations have none"):
        sampler.fit(gained, purity_check="off", multiplicity="one", **PLAIN, **SHORT).predict(
            Counts([3], [9])
        )


def test_the_command(binomial, tmp_path):
    run, new, out = (tmp_path / name for name in ("run.dpscope", "new.csv", "out"))
    run.write_bytes(saved.to_bytes(binomial.snapshot))
    new.write_text("id,sample_id,ref_counts,alt_counts\n=a,sample 1,90,10\nb,sample 1,0,0\n")

    def place(*files):
        return CliRunner().invoke(main, ["place", *map(str, files), "-o", str(out)])

    done = place(run, new)
    assert "Placed 1 item" in done.output and "not used: sample 2" in done.output
    table = pd.read_csv(out / "placements.tsv", sep="\t")
    assert table["id"].tolist() == ["'=a", "b"] and table["cluster"][0] == 2
    assert table["note"][1] == "no reads in any sample"
    assert "--force" in place(run, new).output
    assert "not a saved run" in place(new, run).output
