"""Placing a held-out half of the mutations, against fitting them all"""

import time

import numpy as np
import pandas as pd

import sampler
from sampler.posterior.matching import ari
from tests.benchmarks.common import DATA, available, heading, load, row


def compare(data, truth):
    """The clusters, the ARI on the held-out half and the CPU seconds, of fitting all and then of placing."""
    kept, held = np.array_split(np.random.default_rng(1).permutation(len(truth)), 2)
    half, new = sampler.fit(data.take(kept)), data.take(held)
    half.predict(data.take(held[:10]))  # This loads the compiled code, and makes the point estimate.
    began = time.process_time()
    placed = half.predict(new)["cluster"].fillna(0).to_numpy(int)
    between = time.process_time()
    labels = sampler.fit(data).labels
    ended = time.process_time()
    fitting = int(labels.max()), f"{ari(labels[held], truth[held]):.4f}", ended - between
    return *fitting, int(half.labels.max()), f"{ari(placed, truth[held]):.4f}", between - began


def main():
    for name in available("liver-simulated"):
        data, truth = load(name), pd.read_csv(DATA / name / "truth.csv.gz")["clone"].to_numpy()
        heading("Fit of all: clusters", "ARI", "CPU s", "Placing: clusters", "ARI", "CPU s")
        row(*compare(data, truth))
