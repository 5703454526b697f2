"""The identifying details of a result: those in its text, and those that only its file holds."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from quillprint.obfuscation.result import Rewrite
from quillprint.rewriting.details import IdentifyingDetail
from quillprint.rewriting.writers.collection import DocumentCollection


def merge_details(
    file_details: Sequence[IdentifyingDetail], text_details: Sequence[IdentifyingDetail]
) -> tuple[IdentifyingDetail, ...]:
    """Concatenate both. A target that the text also shows is listed once, with its offsets."""
    visible = {detail.text for detail in text_details}
    return (*(detail for detail in file_details if detail.text not in visible), *text_details)


def add_file_details(
    rewrites: Sequence[Rewrite], collection: DocumentCollection, file_names: Collection[str]
) -> tuple[Rewrite, ...]:
    """Prepend the details outside each text: its file name, link targets and image paths."""
    updated = []
    for rewrite, document_writer in zip(rewrites, collection.writers, strict=True):
        details = merge_details(document_writer.details, rewrite.details)
        if rewrite.id in file_names:
            details = (IdentifyingDetail("file name", rewrite.id, ()), *details)
        updated.append(replace(rewrite, details=details))
    return tuple(updated)
