"""Data sets, clocks and tables."""

import copy
import os
import subprocess
import sys
import time

import sampler
from sampler.mcmc.chain import Chain
from sampler.mcmc.workspace import workspace
from sampler.selection import select
from tests.conftest import SHARED

DATA = SHARED / "data"
FILES = {
    "gwas": ("gwas/values.tsv", "variances", "gwas/variances.tsv"),
    "liver-simulated": ("liver-simulated/alt.csv.gz", "depth", "liver-simulated/depth.csv.gz"),
    "liver-indels": ("liver-indels/alt.csv", "depth", "liver-indels/depth.csv"),
}


def available(*names):
    if not DATA.is_dir():
        print(f"Skipped {', '.join(names)}: the folder of public data, ../shared, is absent.\n")
    return names if DATA.is_dir() else ()


def load(name):
    first, role, second = FILES[name]
    return sampler.read(DATA / first, **{role: DATA / second})


class TimedChain:
    """One chain in this thread, timed in CPU seconds from before its set-up. Compilation is not counted."""

    def __init__(self, data, **settings):
        settings = sampler.Settings(**settings)
        warm = select(data, settings)
        data = copy.copy(data)  # The choice of likelihood is kept with the data, and has to be timed.
        Chain.first(warm, 0).advanced(workspace(warm), None, 0)
        began = time.process_time()
        self.target = select(data, settings)
        self.chain, self.workspace = Chain.first(self.target, 0), workspace(self.target)
        self.seconds = time.process_time() - began

    def run_to(self, iteration):
        """Returns the seconds that this stretch took."""
        began = time.process_time()
        while self.chain.iteration < iteration:
            most = iteration - self.chain.iteration
            self.chain = self.chain.advanced(self.workspace, self.target.settings.thin, most)
        seconds = time.process_time() - began
        self.seconds += seconds
        return seconds


LAUNCHER = """
import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
"""
"""A child inherits its parent's peak memory, so a small process stands between."""


def process(*command, **environment):
    """Wall seconds, CPU seconds and peak MB of a whole process, and the lines that it printed."""
    command = [sys.executable, "-c", LAUNCHER, *map(str, command)]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True, check=True)
    *lines, usage = done.stdout.splitlines()
    return *map(float, usage.split()), lines


def heading(*names):
    row(*names)
    row(*["---"] * len(names))


def row(*cells):
    def spell(cell):
        if isinstance(cell, float):
            return f"{float(f'{cell:.3g}'):,g}"
        return "not installed" if cell is None else f"{cell:,}" if isinstance(cell, int) else cell

    print("| " + " | ".join(map(spell, cells)) + " |", flush=True)
