"""A file's bytes as text, whether it is a text file or a workbook."""

import io
import unicodedata

from sampler.errors import InputError
from sampler.formats.text import workbook
from sampler.formats.text.source import File, content_of, name_of

WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
"""The first bytes of .xlsx and .ods files, and of .xls files."""
NOT_A_TABLE = 'is not a table in UTF-8 text, or a workbook. If it is a table, save it as "CSV UTF-8".'


def text_of(file: File, sheet: str | None = None) -> str:
    """The text, unpacked if gzipped, with every kind of line end as a newline. A sheet comes with tabs."""
    name, content = name_of(file), content_of(file)
    if content.startswith(WORKBOOKS):
        return workbook.text_of(name, content, sheet)
    if b"\0" in content:
        raise InputError(f"{name} {NOT_A_TABLE}")
    try:
        return unicodedata.normalize("NFC", io.TextIOWrapper(io.BytesIO(content), "utf-8-sig").read())
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"{name}, line {line}: this {NOT_A_TABLE}") from error
