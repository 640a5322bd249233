import os
from pathlib import Path

import pytest

# The tests' workers already fill the cores, and idle BLAS threads would spin on them.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """Public data sets and reference results, which are kept beside the repository."""
    if not SHARED.is_dir():
        pytest.skip("the folder of public data, ../shared, is absent")
    return SHARED
