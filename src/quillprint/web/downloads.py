"""The files that the browser downloads. They are built in memory, on request."""

import io
import json
import mimetypes
import zipfile
from collections.abc import Callable, Mapping
from typing import NamedTuple

from starlette.responses import Response

from quillprint.corpus.documents import Corpus


class Download(NamedTuple):
    title: str
    build: Callable[[], bytes]


def build_attachment(name: str, data: bytes) -> Response:
    """Return ``data`` as a download. ``name`` is not escaped, so it must not come from a user."""
    media_type = mimetypes.guess_type(name)[0] or "application/octet-stream"
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(data, 200, headers, media_type)


def build_zip(files: Mapping[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def build_jsonl(corpus: Corpus) -> bytes:
    rows = (
        {"id": document.id, "author": document.author, "work": document.work, "text": document.text}
        # Imitation treats the texts of the genre "chat" as posts.
        | {key: value for key, value in document.metadata.items() if key == "genre"}
        for document in corpus.documents
    )
    lines = (json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    return "".join(lines).encode(errors="backslashreplace")
