"""A posted form, read into memory. No upload is ever written to disk."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, NamedTuple

from fastapi import Depends
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import Request

from quillprint.web.errors import RequestError
from quillprint.web.security import MAX_UPLOAD_BYTES

MAX_FILES = 20_000


class Upload(NamedTuple):
    """An uploaded file. Its ``name`` is only a label, and is never used as a path."""

    name: str
    data: bytes


@dataclass(frozen=True)
class Form:
    fields: Mapping[str, str]
    uploads: Mapping[str, list[Upload]] = field(default_factory=dict)


class _InMemoryParser(MultiPartParser):
    spool_max_size = MAX_UPLOAD_BYTES + 1


async def _read_form(request: Request) -> Form:
    if not request.headers.get("content-type", "").startswith("multipart/form-data"):
        raise RequestError("The form must be sent as multipart/form-data.", status=415)
    parser = _InMemoryParser(
        request.headers,
        request.stream(),
        max_files=MAX_FILES,
        max_fields=MAX_FILES,
        max_part_size=MAX_UPLOAD_BYTES,
    )
    try:
        parts = await parser.parse()
    except (MultiPartException, ValueError) as error:
        raise RequestError(
            f"The upload could not be read. Add at most {MAX_FILES:,} files at a time."
        ) from error
    fields, uploads = {}, dict[str, list[Upload]]()
    for name, value in parts.multi_items():
        if isinstance(value, str):
            fields[name] = value
        else:
            uploads.setdefault(name, []).append(Upload(value.filename or "", await value.read()))
    await parts.close()
    return Form(fields, uploads)


PostedForm = Annotated[Form, Depends(_read_form)]
