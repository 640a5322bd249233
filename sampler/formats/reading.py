"""Files to validated data."""

import re
from pathlib import PurePath

from sampler.data import Counts, Measurements
from sampler.errors import InputError
from sampler.formats import columns, pair
from sampler.formats.delimited import read_table
from sampler.formats.source import File, name_of

ROLES_BY_FILE_NAME = {
    "depth": r"depth|coverage|\b(nr|dp)\b",
    "variances": r"variance",
    "std_errors": r"\b(se|(std|standard) ?err(or)?s?)\b",
}


def read(
    *files: File, depth: File | None = None, variances: File | None = None, std_errors: File | None = None
) -> Counts | Measurements:
    """Read variant reads with their `depth`, or values with their `variances` or `std_errors`.

    Each file is a path or an Upload. Two files may be given without a keyword if the name of one says
    what it holds. Raises InputError, whose message names the file, the row, the column and the fix.
    """
    given = {"depth": depth, "variances": variances, "std_errors": std_errors}
    first, role, second = _roles(files, {role: file for role, file in given.items() if file is not None})
    tables = read_table(first, columns.is_annotation), read_table(second, columns.is_annotation)
    left, right = pair.matrices(*tables, whole=role == "depth")
    sources = [table.name for table in tables]
    if role == "depth":
        return Counts(left, right, sources=sources)
    if role == "std_errors":
        # A negative error stays as it is, to be refused as the user wrote it.
        right = right.where(right < 0, right**2)
    return Measurements(left, right, sources=sources)


def _roles(files: tuple[File, ...], companions: dict[str, File]) -> tuple[File, str, File]:
    """The file of reads or values, what its companion holds, and the companion."""
    if len(companions) > 1:
        raise InputError("Give only one of depth, variances and standard errors.")
    if not files:
        raise InputError("Give a file of variant reads or of values.")
    if len(files) == 1 and companions:
        return files[0], *companions.popitem()
    names = ", ".join(map(name_of, files))
    if len(files) + len(companions) > 2:
        raise InputError(f"Too many files: {names}. Give one of reads or values, and one to go with it.")
    options = "depth (--depth), variances (--variances) or standard errors (--std-errors)"
    if len(files) == 1:
        raise InputError(f"{names} needs a second file. Give its {options}.")
    found = [
        (files[1 - k], role, file)
        for k, file in enumerate(files)
        for role, pattern in ROLES_BY_FILE_NAME.items()
        if re.search(pattern, re.sub(r"[\W_]+", " ", PurePath(name_of(file)).name.lower()))
    ]
    if len(found) != 1:
        raise InputError(f"The names {names} do not say which file is which. Give one as {options}.")
    return found[0]
