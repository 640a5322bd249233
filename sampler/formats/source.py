"""A file's name and text, whether it is on disk or was uploaded."""

import gzip
import io
import os
import zlib
from dataclasses import dataclass, field
from pathlib import Path

from sampler.errors import InputError

MAX_BYTES = 2**30


@dataclass(frozen=True)
class Upload:
    name: str
    content: bytes = field(repr=False)


File = str | os.PathLike[str] | Upload


def name_of(file: File) -> str:
    return file.name if isinstance(file, Upload) else os.fspath(file)


def text_of(file: File) -> str:
    """The text, unpacked if gzipped, with every kind of line end as a newline."""
    name, content = name_of(file), _content(file)
    try:
        return io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig").read()
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f'{name}, line {line}: this is not UTF-8 text. Save it as "CSV UTF-8".') from error


def _content(file: File) -> bytes:
    name = name_of(file)
    try:
        with io.BytesIO(file.content) if isinstance(file, Upload) else Path(file).open("rb") as stream:
            content = stream.read(MAX_BYTES + 1)
        if content.startswith(b"\x1f\x8b") and len(content) <= MAX_BYTES:
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_BYTES + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(
            f"{name} is a damaged or unfinished gzip file. Copy or compress it again."
        ) from error
    except OSError as error:
        raise InputError(f"{name} cannot be opened: {error.strerror}. Check the path.") from error
    if len(content) > MAX_BYTES:
        raise InputError(f"{name} is above the limit of {MAX_BYTES:,} bytes of text. Filter its rows.")
    if b"\0" in content:
        raise InputError(f'{name} is not UTF-8 text: it may be UTF-16 or a workbook. Save it as "CSV UTF-8".')
    return content
