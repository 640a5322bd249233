"""The limits on the matrices that a file's records are spread into."""

from sampler.errors import InputError
from sampler.formats.layouts.records import Records

MAX_ENTRIES = 10**8
MAX_ABSENT_ENTRIES = 5 * 10**6
"""An entry takes memory even if the file has no row for it, so a small sparse file could use up all of it."""


def check(records: Records, items: int, samples: int) -> None:
    spanned = f"{records.source}: {items:,} items in {samples:,} samples"
    fix = "Choose fewer samples (--samples), or filter the rows."
    if items * samples > MAX_ENTRIES:
        raise InputError(f"{spanned} are above the limit of {MAX_ENTRIES:,} entries. {fix}")
    if (absent := items * samples - len(records.frame)) > MAX_ABSENT_ENTRIES:
        raise InputError(
            f"{spanned} leave {absent:,} entries without a row, which is above the limit of "
            f"{MAX_ABSENT_ENTRIES:,}. {fix}"
        )
