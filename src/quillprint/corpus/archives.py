"""Reading ZIP archives and parsing XML within the resource limits."""

import io
import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from contextvars import ContextVar
from urllib.parse import unquote

from lxml import etree

from quillprint.corpus.decoding import normalize_text
from quillprint.corpus.documents import UnreadableError
from quillprint.corpus.limits import MAX_ELEMENTS, MAX_UNPACKED_BYTES, MAX_ZIP_DEPTH, MEGABYTE

Element = etree._Element

_CORRUPTION_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError)
_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
# The formats allow no other method, and Python decompresses the others without a size limit.
_SUPPORTED_COMPRESSION = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_ENCRYPTED_FLAG, _UTF8_NAME_FLAG = 0x1, 0x800
_API_HINT = re.compile(r",? (?:use|try|see) (?:XML_|xml)\w+(?: option)?\.?")
_enclosing_archives = ContextVar[tuple["Archive", ...]]("enclosing_archives", default=())


class Archive:
    """A ZIP file with a limit on the total decompressed size.

    The file's own size is added to the limit, so that incompressible images do not count.
    ``suffix`` names the format in error messages.
    """

    def __init__(self, data: bytes, suffix: str) -> None:
        self._suffix, self._remaining_bytes = suffix, MAX_UNPACKED_BYTES + len(data)
        self._ancestors = _enclosing_archives.get()
        if suffix == ".zip" and len(self._ancestors) >= MAX_ZIP_DEPTH:
            raise UnreadableError(
                f"it is past the limit of {MAX_ZIP_DEPTH} levels of ZIP files. Unpack it first."
            )
        if data.startswith(_OLE_SIGNATURE):
            raise UnreadableError(
                f"it has a password, or is in an older format. Save it as {suffix} without one."
            )
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(data))
        except _CORRUPTION_ERRORS as error:
            raise self.build_corruption_error() from error
        self._members = {_decode_member_name(member): member for member in self._zip.infolist()}
        self._names_by_key = {_normalize_member_name(name): name for name in self._members}
        self.names = self._members.keys()

    def find(self, name: str) -> str | None:
        """Return the member's exact name, ignoring case, normalization and percent escapes."""
        return (
            name if name in self._members else self._names_by_key.get(_normalize_member_name(name))
        )

    def read(self, name: str) -> bytes:
        return self.read_all([name])[name]

    def read_all(self, names: Iterable[str]) -> dict[str, bytes]:
        """Decompress the members ``names``, after checking their total size against the limit."""
        try:
            members = {name: self._members[self.find(name) or name] for name in names}
        except KeyError as error:
            raise self.build_corruption_error() from error
        self.count_unpacked(sum(member.file_size for member in members.values()))
        return {name: self._decompress(member) for name, member in members.items()}

    def enclosing(self) -> AbstractContextManager[object]:
        """Return a context in which other archives also count against this one's limit."""
        return _enclosing_archives.set((*self._ancestors, self))

    def count_unpacked(self, size: int) -> None:
        """Count ``size`` decompressed bytes against the limit."""
        for archive in (*self._ancestors, self):
            archive._remaining_bytes -= size
        if any(archive._remaining_bytes < 0 for archive in (*self._ancestors, self)):
            raise UnreadableError(
                f"it unpacks to more than the limit of {MAX_UNPACKED_BYTES // MEGABYTE} MB. "
                "Split it into parts."
            )

    def build_corruption_error(self) -> UnreadableError:
        return UnreadableError(f"it is not a whole {self._suffix} file. Save or download it again.")

    def _decompress(self, member: zipfile.ZipInfo) -> bytes:
        if member.flag_bits & _ENCRYPTED_FLAG:
            raise UnreadableError("it has a password. Save a copy without one.")
        if member.compress_type not in _SUPPORTED_COMPRESSION:
            raise UnreadableError(
                "its compression method is not Deflate. Unpack it, or save it again."
            )
        try:
            with self._zip.open(member) as file:
                return file.read(member.file_size)
        except _CORRUPTION_ERRORS as error:
            raise self.build_corruption_error() from error


def _decode_member_name(member: zipfile.ZipInfo) -> str:
    """Return the name of ``member``. Some programs write backslashes, or UTF-8 without the flag."""
    name = member.filename.replace("\\", "/")
    if member.flag_bits & _UTF8_NAME_FLAG:
        return name
    return name.encode("cp437", "replace").decode(errors="replace")


def _normalize_member_name(name: str) -> str:
    return normalize_text(unquote(name)).casefold()


def resolve_member_path(source: str, reference: str) -> str:
    """Resolve ``reference``, a path relative to the member ``source``, to a member name."""
    path = posixpath.join("/", posixpath.dirname(source), reference)
    return posixpath.normpath(path).lstrip("/")


def build_zip(members: Mapping[str, Element | bytes]) -> bytes:
    """Serialize ``members`` as a ZIP file with no timestamps or operating system identifier."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as output:
        for name, data in members.items():
            if not isinstance(data, bytes):
                data = etree.tostring(data, xml_declaration=True, encoding="UTF-8", standalone=True)
            member = zipfile.ZipInfo(name)
            member.create_system = 0
            output.writestr(member, data, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def parse_xml(data: bytes) -> Element:
    """Parse ``data`` without external access. libxml2 limits depth and entity expansion."""
    check_element_count(data)
    parser = etree.XMLParser(
        resolve_entities="internal", no_network=True, remove_comments=True, remove_pis=True
    )
    try:
        return etree.fromstring(data.lstrip(b" \t\r\n"), parser)
    except etree.XMLSyntaxError as error:
        cause = _API_HINT.sub("", " ".join(str(error.msg).split()))
        raise UnreadableError(
            f"its XML is faulty or past a limit ({cause}). Repair it, or save it as plain text."
        ) from error


def check_element_count(markup: bytes) -> None:
    """Reject ``markup`` with too many elements: 4 bytes of markup take over 100 in a tree."""
    if markup.count(b"<") - markup.count(b"</") > MAX_ELEMENTS:
        raise UnreadableError(
            f"its markup has more than the limit of {MAX_ELEMENTS:,} elements. "
            "Split it into parts, or save it as plain text."
        )


def get_local_name(element: Element) -> str:
    """Return the tag of ``element`` without its namespace."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""
