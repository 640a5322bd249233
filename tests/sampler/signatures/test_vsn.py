import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from sampler import InputError
from sampler.signatures import example, vsn
from sampler.signatures.scale import intensities
from sampler.signatures.summary import trend

STUDY = example.simulate(samples=24)
RAW = STUDY.expression.to_numpy()


def unevenness(values):
    """The greatest median SD over the least, across the range of expression."""
    line = trend(pd.DataFrame({"mean": np.nanmean(values, axis=1), "sd": np.nanstd(values, axis=1)}), 10)
    return line["sd"].max() / line["sd"].min()


@pytest.mark.parametrize("missing", [0, 0.1])
def test_recovers_the_calibration_and_flattens_the_trend(missing):
    raw = np.where(np.random.default_rng(0).random(RAW.shape) < missing, np.nan, RAW)
    fit = vsn.calibrate(raw)
    assert fit.factors == pytest.approx(STUDY.calibration.factors, rel=0.1)
    assert fit.offsets == pytest.approx(STUDY.calibration.offsets, abs=0.15)
    plain_log = np.log((fit.offsets + fit.factors * raw).clip(0.01))
    assert unevenness(fit(raw)) < 1.15 < 1.5 < min(unevenness(raw), unevenness(plain_log))


def test_the_fit_maximises_the_likelihood_as_written_out():
    y = RAW[:400, :4]

    def log_likelihood(offsets, factors):
        calibrated = offsets + factors * y
        residuals = np.arcsinh(calibrated) - np.arcsinh(calibrated).mean(axis=1, keepdims=True)
        return (
            norm.logpdf(residuals, scale=residuals.std()) + np.log(factors / np.hypot(1, calibrated))
        ).sum()

    best = np.array(vsn._most_likely(y, vsn.Calibration(np.zeros(4), np.full(4, 0.01))))
    nudges = 1 + np.random.default_rng(0).normal(0, 0.003, (50, 2, 4))
    assert max(log_likelihood(*best * nudge) for nudge in nudges) < log_likelihood(*best)


def test_trimming_resists_genes_that_really_differ(monkeypatch):
    h = np.arcsinh(STUDY.calibration.offsets + STUDY.calibration.factors * RAW)
    h[::25, :12] += 2  # few enough that no slice has over a tenth of them
    raw = (np.sinh(h) - STUDY.calibration.offsets) / STUDY.calibration.factors

    def bias():
        errors = np.log(vsn.calibrate(raw).factors / STUDY.calibration.factors)
        return abs(errors[:12].mean() - errors[12:].mean())

    assert bias() < 0.02
    monkeypatch.setattr(vsn, "KEPT_SHARE", 1)
    assert bias() > 0.1


def test_each_samples_units_do_not_matter():
    rescaled = RAW * np.geomspace(1e-3, 1e3, 24) + np.arange(24)
    assert np.ptp(vsn.calibrate(rescaled)(rescaled) - vsn.calibrate(RAW)(RAW)) < 0.01


@pytest.mark.parametrize("counts", [False, True])
def test_data_without_additive_noise_or_with_many_zeros(counts):
    rng = np.random.default_rng(0)
    depth = rng.lognormal(0, 0.3, 10)
    y = rng.lognormal(2, 3, (3000, 1)) * depth * rng.lognormal(0, 0.2, (3000, 10))
    y = rng.poisson(y).astype(float) if counts else y
    high = vsn.calibrate(y)(y)[y.min(axis=1) > 200]
    assert np.ptp(high.mean(axis=0)) < 0.2 < 1 < np.ptp(np.log2(depth))


def test_too_few_genes_are_refused():
    with pytest.raises(InputError, match="at least 42"):
        vsn.calibrate(RAW[:30])


def test_the_scale_is_reported_or_asked_for():
    raw = RAW.clip(1, 65_535)
    for values, said in ((raw, "not logged"), (np.log2(raw), "log2")):
        linear, note = intensities(values, "auto")
        assert said in note
        np.testing.assert_allclose(linear, raw)
    np.testing.assert_allclose(intensities(np.log(raw), "ln")[0], raw)
    one_logged, sentinel = np.c_[np.log2(raw[:, 0]), raw[:, 1:]], np.r_[np.log2(raw), np.full((1, 24), 9999)]
    for unclear in (np.log(raw), np.log10(raw), raw / 3000, one_logged, sentinel):
        with pytest.raises(InputError, match="Set the scale"):
            intensities(unclear, "auto")
    with pytest.raises(InputError, match="too large for log2"):
        intensities(raw, "log2")


def test_the_lowest_fifth_of_the_genes_is_never_trimmed():
    noise = np.random.default_rng(0).normal(0, 0.01, (500, 6))
    kept = vsn._best_fitting(np.arange(500)[:, None] + noise)
    assert kept.reshape(5, 100).sum(axis=1).tolist() == [100, 90, 90, 90, 90]
