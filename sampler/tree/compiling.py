"""Compiles the tree's sampler in a process of its own, while the caller compiles and runs the clustering.

numba compiles one function at a time in a process, so a thread would gain nothing.
"""

import subprocess
import sys

import numpy as np

from sampler import hooks
from sampler.runtime.cores import CORES
from sampler.tree import chain
from sampler.tree.fractions import Fractions
from sampler.tree.tree import Tree


def compile_in_background() -> None:
    """The process fills numba's cache on disk, and ends by itself within seconds."""
    if CORES > 1 and hooks.awaits_caching(chain.sample):
        # -P keeps the user's own folder, which may hold any Python files, off the path.
        command = [sys.executable, "-P", "-m", __name__]
        subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


if __name__ == "__main__":
    Tree(Fractions(np.full((2, 2), 0.4), np.full((2, 2), 0.01), np.ones(2, int)), ["a", "b"], draws=6)
