"""A file's name and bytes, whether it is on disk or was uploaded."""

import gzip
import io
import os
import re
import zlib
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from sampler.errors import InputError

MAX_BYTES = 2**30
ENDINGS = re.compile(
    r"(?<=.)(\.(b?gz|[ct]sv|txt|tab|dat|xls[xmb]?|ods|vcf|maf|ssm|vafs?|cns?|bed|seg|segments|snvs|indels))+$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Upload:
    name: str
    content: bytes = field(repr=False)


File = str | os.PathLike[str] | Upload


def name_of(file: File) -> str:
    return file.name if isinstance(file, Upload) else os.fspath(file)


def stem_of(name: str) -> str:
    """A file's name without its folder, or the endings that say what kind of file it is."""
    return ENDINGS.sub("", PurePath(name).name)


def check_size(name: str, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{name} is above the limit of {MAX_BYTES:,} bytes of text. Filter its rows.")


def content_of(file: File) -> bytes:
    name = name_of(file)
    try:
        check_size(name, len(file.content) if isinstance(file, Upload) else Path(file).stat().st_size)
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
    check_size(name, len(content))
    return content
