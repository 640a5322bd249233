"""A small file that spans a huge matrix is refused before the matrix is made."""

import tracemalloc

import pytest

import sampler
from sampler.formats.text.source import Upload

N = 4_000
VALUES = [f"i{i},d{(i + j) % N}x,{i % 7}.5,0.1" for i in range(N) for j in (0, 1)]
READS = [
    f"{item},s{(i + j) % N}x,3,9" for i in range(N) for item, j in ((f"m{i}", 0), (f"m{i}", 1), ("all", 0))
]
WIDE = "id," + ",".join(f"d{j},d{j}_se" for j in range(N // 2))
FILES = {
    "measurements": (["id,dimension,value,se", *VALUES], "15,992,000 entries without a row"),
    "counts": (["mutation_id,sample_id,alt_counts,ref_counts", *READS], "limit of 5,000,000"),
    "short rows": ([WIDE, *["a" + ",1" * N] * 20, *["b,1"] * N], "under a header of 4001"),
    "blank lines": ([WIDE, "a" + ",1" * N, *[""] * N], "Remove the blank lines"),
}


@pytest.mark.parametrize("kind", FILES)
def test_a_sparse_file_is_refused_in_little_memory(kind):
    lines, message = FILES[kind]
    file, read = Upload("sparse.csv", "\n".join(lines).encode()), sampler.read
    tracemalloc.start()
    try:
        with pytest.raises(sampler.InputError, match=message):
            read(file)
        assert tracemalloc.get_traced_memory()[1] < 8 * N * N / 2  # half of one matrix of floats
    finally:
        tracemalloc.stop()
