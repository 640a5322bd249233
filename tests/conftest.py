import gc
import os
from pathlib import Path

import pytest

# The tests' workers already fill the cores, and idle BLAS threads would spin on them.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# Imports and numba's compiler make millions of lasting objects, among which Python would collect in vain.
gc.set_threshold(100_000, 10, 10)

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """Public data sets and reference results, which are kept beside the repository."""
    if not SHARED.is_dir():
        pytest.skip("the folder of public data, ../shared, is absent")
    return SHARED
