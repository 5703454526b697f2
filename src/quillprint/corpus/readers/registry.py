"""The readers by file suffix. A reader converts bytes to ``Prose`` or ``Records``."""

import re
from collections.abc import Callable

from quillprint.corpus.documents import UnreadableError
from quillprint.corpus.readers.columns import (
    Table,
    get_column_names,
)
from quillprint.corpus.readers.contents import Prose, Records
from quillprint.corpus.readers.tables import build_records
lazy from quillprint.corpus.readers.chats.mail import read_mail
lazy from quillprint.corpus.readers.delimited import read_delimited_tables
lazy from quillprint.corpus.readers.docx.document import read_docx
lazy from quillprint.corpus.readers.epub import read_epub
lazy from quillprint.corpus.readers.html import read_html
lazy from quillprint.corpus.readers.json_files import read_json, read_json_tables
lazy from quillprint.corpus.readers.latex import read_latex
lazy from quillprint.corpus.readers.markdown import read_markdown
lazy from quillprint.corpus.readers.odt import read_odt
lazy from quillprint.corpus.readers.parquet import read_parquet_tables
lazy from quillprint.corpus.readers.pdf.document import read_pdf
lazy from quillprint.corpus.readers.plain_text import read_plain_text
lazy from quillprint.corpus.readers.rtf import read_rtf
lazy from quillprint.corpus.readers.tei import read_xml
lazy from quillprint.corpus.readers.treebanks import read_treebank
lazy from quillprint.corpus.readers.xlsx import read_workbook_tables

type Reader = Callable[[bytes], Prose | Records]
type TableReader = Callable[[bytes, tuple[str, ...]], list[Table]]

# The lambdas defer the lazy imports, so that only the libraries of the formats in use are loaded.
READERS: dict[str, Callable[[], Reader]] = {
    **dict.fromkeys((".txt", ".text", ""), lambda: read_plain_text),
    **dict.fromkeys((".md", ".markdown"), lambda: read_markdown),
    **dict.fromkeys((".html", ".htm", ".xhtml"), lambda: read_html),
    **dict.fromkeys((".xml", ".tei"), lambda: read_xml),
    **dict.fromkeys((".mrg", ".ptb", ".trees"), lambda: read_treebank),
    ".docx": lambda: read_docx,
    **dict.fromkeys((".odt", ".fodt"), lambda: read_odt),
    **dict.fromkeys((".tex", ".latex", ".ltx"), lambda: read_latex),
    ".rtf": lambda: read_rtf,
    **dict.fromkeys((".eml", ".mbox", ".mbx"), lambda: read_mail),
    ".epub": lambda: read_epub,
    ".pdf": lambda: read_pdf,
    ".json": lambda: read_json,
}
TABLE_READERS: dict[str, Callable[[], TableReader]] = {
    **dict.fromkeys((".csv", ".tsv", ".tab"), lambda: read_delimited_tables),
    **dict.fromkeys((".xlsx", ".xlsm"), lambda: read_workbook_tables),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), lambda: read_json_tables),
    ".parquet": lambda: read_parquet_tables,
}
_CONVERSION_HINTS = {
    **dict.fromkeys((".doc", ".pages", ".wpd"), "save as .docx"),
    **dict.fromkeys((".xls", ".xlsb", ".ods", ".numbers"), "save as .xlsx"),
    **dict.fromkeys((".mobi", ".azw", ".azw3"), "convert it to .epub"),
    **dict.fromkeys((".gz", ".tar", ".tgz", ".7z", ".rar"), "unpack it first"),
}
ARCHIVE_SUFFIX = ".zip"
SUFFIXES = {ARCHIVE_SUFFIX, *READERS, *TABLE_READERS, *_CONVERSION_HINTS} - {""}
# Markup in a file that is named as plain text. The name of each group is the format's suffix.
_MARKUP_SIGNATURE = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*+(?:(?P<rtf>\{\\rtf1)|(?:%.*\s*+){0,200}+(?P<tex>\\documentclass))"
)


def check_suffix(suffix: str) -> None:
    """Reject a ``suffix`` that has no reader, before the file is loaded."""
    if suffix in _CONVERSION_HINTS:
        raise UnreadableError(f"{suffix} files are not read: {_CONVERSION_HINTS[suffix]}.")
    if suffix == ".quill":
        raise UnreadableError("it is a saved model. Give the texts that it learned from.")
    if suffix and suffix not in SUFFIXES:
        raise UnreadableError(
            f"{suffix} is not a format that is read. "
            "If it holds writing, export that as .docx, or as plain text without markup."
        )


def read_contents(data: bytes, suffix: str) -> Prose | Records:
    """Parse ``data`` with the reader for ``suffix``."""
    check_suffix(suffix)
    if not data:
        return Prose("")
    if suffix in ("", ".txt", ".text") and (signature := _MARKUP_SIGNATURE.match(data)):
        suffix = f".{signature.lastgroup}"
    if suffix in READERS:
        return READERS[suffix]()(data)
    return build_records(read_tables(data, suffix, get_column_names("text")))


def read_tables(data: bytes, suffix: str, required_names: tuple[str, ...]) -> list[Table]:
    """Return the tables in ``data`` that have a column with one of ``required_names``."""
    return TABLE_READERS.get(suffix, TABLE_READERS[".csv"])()(data, required_names)
