"""Stick-breaking: stick h has weight V_h prod_{l<h} (1 - V_l), with V_h ~ Beta(1, alpha) and V_C = 1."""

import math

import numpy as np
from numpy.random import Generator

from sampler.mcmc.moves.allocation import pick
from sampler.mcmc.moves.alpha import log_gamma_variate
from sampler.mcmc.partition import Partition
from sampler.numerics.compiled import kernel


@kernel
def break_sticks(partition: Partition, alpha: float, log_weights: np.ndarray, rng: Generator) -> float:
    """Draw V_h ~ Beta(1 + n_h, alpha + n_{>h}), and give the empty sticks the slots after the clusters.

    Writes each slot's log weight, and returns sum_h log(1 - V_h).
    """
    sticks, slot_of = partition.sticks, partition.weights
    for stick in range(len(sticks)):
        slot_of[stick] = -1.0
    unused = partition.clusters[0]
    for cluster in range(unused):
        slot_of[sticks[cluster]] = cluster
    beyond, log_left = float(len(partition.labels)), 0.0
    for stick in range(len(sticks)):
        slot = int(slot_of[stick])
        if slot < 0:
            slot, unused = unused, unused + 1
            sticks[slot] = stick
        log_weights[slot] = log_left
        if stick < len(sticks) - 1:
            beyond -= partition.sizes[slot]
            taken, left = (
                log_gamma_variate(1 + partition.sizes[slot], rng),
                log_gamma_variate(alpha + beyond, rng),
            )
            whole = max(taken, left) + math.log1p(math.exp(-abs(taken - left)))
            log_weights[slot] += taken - whole
            log_left += left - whole
    return log_left


@kernel
def redraw_stick_labels(partition: Partition, alpha: float, rng: Generator) -> None:
    """Draw the clusters' sticks given the unordered partition, which is all that split-merge leaves valid.

    Sticks are a size-biased ordering of masses: Gamma(n_k) for a cluster, Gamma(alpha) for all empty sticks.
    """
    masses, clusters, slots = partition.weights, partition.clusters[0], len(partition.sticks)
    for cluster in range(clusters):
        masses[cluster] = rng.standard_gamma(partition.sizes[cluster])
    log_empty, stick, waiting = log_gamma_variate(alpha, rng), 0, clusters
    while waiting:
        mass = math.exp(log_empty) if slots - stick > waiting else 0.0
        for cluster in range(clusters):
            mass += masses[cluster]
        cluster = pick(masses, clusters, rng.random() * mass)
        if cluster >= 0:
            partition.sticks[cluster], masses[cluster] = stick, 0.0
            waiting -= 1
        elif slots - stick == waiting:
            continue
        else:
            log_empty -= rng.standard_exponential() / max(alpha, 1e-300)
        stick += 1
