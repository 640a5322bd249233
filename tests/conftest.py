from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """Public data sets and reference results, which are kept beside the repository."""
    if not SHARED.is_dir():
        pytest.skip("the folder of public data, ../shared, is absent")
    return SHARED
