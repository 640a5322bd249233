"""One sheet of a workbook as text, so that it is read like any other table."""

import csv
import io
import zipfile

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from sampler.errors import InputError
from sampler.formats.text.choices import Ambiguous, picked
from sampler.formats.text.source import check_size


def text_of(name: str, content: bytes, sheet: str | None) -> str:
    """The chosen sheet, or the only one that shows anything."""
    try:
        if content.startswith(b"PK"):
            check_size(name, sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist()))
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        shown = [
            each.name
            for each in book.sheets_metadata
            if (each.typ, each.visible) == (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
        ]
        wanted = picked(sheet, shown, "sheet", name) if sheet and len(shown) > 1 else shown
        sheets = (book.get_sheet_by_name(each, load_merged_cells=False) for each in wanted)
        filled = [each for each in sheets if each.height]
        if len(filled) > 1:
            raise Ambiguous(f"{name} has several sheets.", "sheet", [each.name for each in filled])
        rows = filled[0].to_python(skip_empty_area=False, preserve_errors=True) if filled else []
    except (CalamineError, zipfile.BadZipFile, NotImplementedError, UnicodeDecodeError) as error:
        raise InputError(
            f"{name} cannot be opened as a workbook. Unpack it if it is an archive, or save it as .xlsx."
        ) from error
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(map(_plain_value, row) for row in rows)
    return text.getvalue()


def _plain_value(value: object) -> object:
    if isinstance(value, CellError):
        return value.value
    return int(value) if isinstance(value, float) and value.is_integer() else value
