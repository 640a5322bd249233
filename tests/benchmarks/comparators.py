"""The methods that the DPMUnc paper compares itself with, for points in two dimensions.

Representative clustering repeats whole searches over K, so the two inner loops are compiled.
"""

import itertools
from functools import cache

import numba
import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from sampler.posterior.matching import ari

SIZES = range(1, 7)
ASPECTS, REFERENCES = (0.25, 0.5, 0.75, 1), 100
K_MEANS_STARTS, FUZCLUSTER_STARTS, WORLDS = 25, 7, 10


@numba.njit
def lloyd(points, starts, iterations=100):
    """The labels and the sum of squares of the best k-means run. A start is a row of K points' indices."""
    best, least, clusters = np.zeros(len(points), np.int64), np.inf, starts.shape[1]
    for start in starts:
        centres, labels, squares = points[start], np.zeros(len(points), np.int64), np.inf
        for _ in range(iterations):
            sums, sizes, before, squares = np.zeros_like(centres), np.zeros(clusters), squares, 0.0
            for i in range(len(points)):
                x, y, nearest = points[i, 0], points[i, 1], np.inf
                for k in range(clusters):
                    distance = (x - centres[k, 0]) ** 2 + (y - centres[k, 1]) ** 2
                    if distance < nearest:
                        nearest, labels[i] = distance, k
                squares += nearest
                sums[labels[i], 0] += x
                sums[labels[i], 1] += y
                sizes[labels[i]] += 1
            if squares >= before:
                break
            for k in range(clusters):
                for j in range(2):
                    centres[k, j] = sums[k, j] / max(sizes[k], 1)
        if squares < least:
            best, least = labels, squares
    return best, least


@numba.njit
def em(values, noise, labels, spherical, shared):
    """The labels and log likelihood of x_i ~ sum_k w_k N(mu_k, diag(rho2_k + noise_i)), from these labels."""
    items, clusters, before, log_likelihood = len(values), labels.max() + 1, -np.inf, 0.0
    shares, mu, rho2 = np.zeros((items, clusters)), np.zeros((clusters, 2)), np.full((clusters, 2), 1e12)
    for i in range(items):
        shares[i, labels[i]] = 1
    for iteration in range(100):
        sizes = shares.sum(axis=0) + 1e-12
        for k in range(clusters):
            for j in range(2):
                first = second = 0.0
                for i in range(items):
                    gain = rho2[k, j] / (rho2[k, j] + noise[i, j])
                    latent = mu[k, j] + gain * (values[i, j] - mu[k, j])
                    first += shares[i, k] * latent
                    second += shares[i, k] * (latent**2 + gain * noise[i, j])
                mu[k, j], rho2[k, j] = (
                    first / sizes[k],
                    max(second / sizes[k] - (first / sizes[k]) ** 2, 1e-4),
                )
            if spherical:
                rho2[k] = rho2[k].mean()
        if shared:
            for j in range(2):
                rho2[:, j] = (rho2[:, j] * sizes).sum() / items
        log_likelihood = 0.0
        for i in range(items):
            total = 0.0
            for k in range(clusters):
                a, b = rho2[k, 0] + noise[i, 0], rho2[k, 1] + noise[i, 1]
                distance = (values[i, 0] - mu[k, 0]) ** 2 / a + (values[i, 1] - mu[k, 1]) ** 2 / b
                shares[i, k] = sizes[k] * np.exp(-distance / 2) / np.sqrt(a * b)
                total += shares[i, k]
            for k in range(clusters):
                shares[i, k] /= total
            log_likelihood += np.log(total / (2 * np.pi * items))
        if iteration and log_likelihood - before < 1e-5 * abs(log_likelihood):
            break
        before = log_likelihood
    return shares.argmax(axis=1), log_likelihood


@cache
def starts(items, clusters, number):
    return np.random.default_rng(0).random((number, items)).argsort(axis=1)[:, :clusters].copy()


def k_means_path(points):
    """The labels and the log of the sum of squares, for each K."""
    found = [lloyd(np.array(points), starts(len(points), k, K_MEANS_STARTS)) for k in SIZES]
    return [labels for labels, _ in found], np.log([squares for _, squares in found])


@cache
def reference(items):
    """E log W for uniform points in a 1 x aspect box, as aspect x K.

    A box's size adds one constant for all K, so these few boxes serve every data set in two dimensions.
    """
    boxes = np.random.default_rng(0).random((REFERENCES, items, 2))
    return np.array([np.mean([k_means_path(box * [1, a])[1] for box in boxes], axis=0) for a in ASPECTS])


def greatest_gap(points, log_squares):
    """K, with the box along the principal axes (Tibshirani et al. 2001)."""
    centred = points - points.mean(axis=0)
    short, long = sorted(np.ptp(centred @ np.linalg.svd(centred)[2].T, axis=0))
    expected = [np.interp(short / long, ASPECTS, column) for column in reference(len(points)).T]
    return SIZES[np.argmax(expected - log_squares)]


def gaussian_mixture(points, first_labels):
    """The BIC and labels of the best of mclust's models EII, VII, EEI and VVI, started from these labels.

    A component of under three points with its own variance has an unbounded likelihood, and is ruled out.
    """
    found, clusters = [], first_labels.max() + 1
    for spherical, shared in itertools.product((True, False), repeat=2):
        labels, log_likelihood = em(np.array(points), np.zeros(points.shape), first_labels, spherical, shared)
        parameters = 3 * clusters - 1 + (1 if spherical else 2) * (1 if shared else clusters)
        if shared or np.bincount(labels, minlength=clusters).min() >= 3:
            found.append((parameters * np.log(len(points)) - 2 * log_likelihood, labels))
    return min(found, key=lambda candidate: candidate[0])


def ignoring_uncertainty(points, known):
    """The labels of k-means and of the Gaussian mixture, with K inferred and with K = `known`."""
    path, log_squares = k_means_path(points)
    bics, mixtures = zip(*(gaussian_mixture(points, labels) for labels in path), strict=True)
    return {
        "k-means": path[greatest_gap(points, log_squares) - 1],
        "Gaussian mixture": mixtures[np.argmin(bics)],
        "k-means, K known": path[known - 1],
        "Gaussian mixture, K known": mixtures[known - 1],
    }


def fuzcluster(values, variances, clusters):
    """The model of Denoeux (2013): a diagonal mixture of latent points, at the best of several starts."""
    values, variances = np.array(values), np.array(variances)
    firsts = (lloyd(values, start[None], 1)[0] for start in starts(len(values), clusters, FUZCLUSTER_STARTS))
    return max((em(values, variances, labels, False, False) for labels in firsts), key=lambda fit: fit[1])[0]


def representative(clusterings):
    """The one that agrees best with the others (Züfle et al. 2014)."""
    agreement = np.zeros((len(clusterings),) * 2)
    for i, j in itertools.combinations(range(len(clusterings)), 2):
        agreement[i, j] = agreement[j, i] = ari(clusterings[i], clusterings[j])
    return clusterings[agreement.sum(axis=1).argmax()]


def bhattacharyya(values, variances):
    """Between each two normals with diagonal covariance, in scipy's condensed order."""
    i, j = np.triu_indices(len(values), 1)
    mean, product = (variances[i] + variances[j]) / 2, variances[i] * variances[j]
    return ((values[i] - values[j]) ** 2 / (8 * mean) + np.log(mean**2 / product) / 4).sum(axis=1)


def cut(distances, clusters):
    return fcluster(linkage(distances, "complete"), clusters, "maxclust")


def every_method(values, variances, known, rng):
    """Each method's labels, by its name."""
    found = ignoring_uncertainty(values, known)
    worlds = [ignoring_uncertainty(rng.normal(values, np.sqrt(variances)), known) for _ in range(WORLDS)]
    for engine in ("k-means", "Gaussian mixture"):
        found[f"Representative {engine}"] = representative([world[engine] for world in worlds])
    inferred = len(set(found["k-means"]))
    return found | {
        "Bhattacharyya tree": cut(bhattacharyya(values, variances), inferred),
        "fuzcluster": fuzcluster(values, variances, inferred),
        "fuzcluster, K known": fuzcluster(values, variances, known),
    }
