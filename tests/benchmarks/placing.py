"""Placing a held-out half of the mutations, against fitting them all"""

import time

import numpy as np
import pandas as pd

import sampler
from sampler.posterior.matching import ari
from tests.benchmarks.common import DATA, available, heading, load, row


def timed(work):
    began = time.process_time()
    return work(), time.process_time() - began


def main():
    for name in available("liver-simulated"):
        data, truth = load(name), pd.read_csv(DATA / name / "truth.csv.gz")["clone"].to_numpy()
        kept, held = np.array_split(np.random.default_rng(1).permutation(len(truth)), 2)
        half = sampler.fit(data.take(kept))
        half.predict(data.take(held[:10]))  # This loads the compiled code, and makes the point estimate.
        new = data.take(held)
        labels, fitting = timed(lambda data=data: sampler.fit(data).labels)
        table, placing = timed(lambda half=half, new=new: half.predict(new))
        heading(name, "ARI on the held-out half", "CPU s")
        row("Fitting all", f"{ari(labels[held], truth[held]):.4f}", fitting)
        row("Placing", f"{ari(table['cluster'].fillna(0).to_numpy(int), truth[held]):.4f}", placing)
