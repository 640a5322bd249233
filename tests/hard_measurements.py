"""Simulated measurements that break the assumptions of the DPMUnc paper's model. Each gives data and
truth."""

import numpy as np

import sampler


def _observed(rng, points, errors=(0.05, 0.3)):
    deviations = rng.uniform(*errors, points.shape)
    return points + deviations * rng.standard_normal(points.shape), deviations**2


def _three_groups(rng):
    truth = np.arange(180) % 3
    centres = np.array([[0, 0], [8, 0], [3, 7]])
    return *_observed(rng, centres[truth] + rng.standard_normal((180, 2))), truth


def one_cluster(rng, items=30, dimensions=100):
    return sampler.Measurements(*_observed(rng, rng.standard_normal((items, dimensions)))), np.zeros(
        items, int
    )


def three_in_many_dimensions(rng):
    truth = np.arange(30) % 3
    points = rng.normal(0, 0.7, (3, 100))[truth] + rng.standard_normal((30, 100))
    return sampler.Measurements(*_observed(rng, points)), truth


def vague_item(rng):
    values, variances, truth = _three_groups(rng)
    return sampler.Measurements(np.r_[values, [[1e3, 1e3]]], np.r_[variances, [[1e6, 1e6]]]), np.r_[truth, 0]


def wild_value(rng):
    values, variances, truth = _three_groups(rng)
    values[7, 1] = -999
    return sampler.Measurements(values, variances), truth


def five_on_a_line(rng, dimensions=1):
    truth = np.arange(50) % 5
    points = 20 * truth[:, None] * np.eye(1, dimensions) + rng.standard_normal((50, dimensions))
    return sampler.Measurements(*_observed(rng, points)), truth


def correlated(rng, items=300, dimensions=6, clusters=1, errors=(0.05, 0.3)):
    """Each cluster has two factors of its own, which give most of its variance."""
    truth = np.arange(items) % clusters
    loadings = rng.normal(0, 0.7, (clusters, dimensions, 2))
    points = (loadings[truth] @ rng.standard_normal((items, 2, 1)))[..., 0]
    points += rng.normal(0, 1.2, (clusters, dimensions))[truth] + rng.normal(0, 0.25, points.shape)
    return sampler.Measurements(*_observed(rng, points, errors)), truth


CASES = {
    "One cluster, 30 x 20": lambda rng: one_cluster(rng, 30, 20),
    "One cluster, 30 x 100": one_cluster,
    "One cluster, 100 x 150": lambda rng: one_cluster(rng, 100, 150),
    "Three groups, 30 x 100": three_in_many_dimensions,
    "Three groups, and an item at 1000 ± 1000": vague_item,
    "Three groups, and a value of -999": wild_value,
    "Five groups on a line": five_on_a_line,
    "Five groups on a line in a plane": lambda rng: five_on_a_line(rng, 2),
    "One correlated cluster, 300 x 6": correlated,
    "Three correlated clusters, 300 x 10": lambda rng: correlated(rng, 300, 10, 3),
}
