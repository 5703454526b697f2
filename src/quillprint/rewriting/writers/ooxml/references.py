"""Keep the parts that the body refers to in step with it, after content was deleted or copied."""

import copy
from collections.abc import Mapping
from itertools import count

from quillprint.corpus.archives import Element
from quillprint.corpus.readers.docx.runs import get_attribute
from quillprint.rewriting.writers.ooxml.schema import R, W
from quillprint.rewriting.writers.ooxml.tree import remove_element


def prune_parts(body: Element, parts: dict[str, Element], targets: Mapping[str, str]) -> None:
    """Remove the headers, footers and notes that ``body`` does not cite, and renumber the notes.

    ``targets`` is keyed by relationship id. A note that is cited twice is copied.
    """
    references = body.iter(f"{W}headerReference", f"{W}footerReference")
    cited_names = {targets.get(reference.get(f"{R}id", "")) for reference in references}
    for name in [name for name in parts if name.startswith(("header", "footer"))]:
        if name not in cited_names:
            del parts[name]
    for kind in ("footnote", "endnote"):
        if (root := parts.get(f"{kind}s.xml")) is not None:
            _renumber_notes(root, list(body.iter(f"{W}{kind}Reference")))
    shapes = (shape for root in parts.values() for shape in root.iter("{*}docPr"))
    used_ids: set[str] = set()
    unused_ids = map(str, count(1 << 20))
    for shape in shapes:  # Word rejects two drawings with one id.
        if shape.get("id", "") in used_ids:
            shape.set("id", next(unused_ids))
        used_ids.add(shape.get("id", ""))


def _renumber_notes(root: Element, references: list[Element]) -> None:
    """Put the notes in the order of their ``references``, by which LibreOffice matches them."""
    notes = {
        get_attribute(note, "id"): note
        for note in root
        if get_attribute(note, "type") in ("", "normal")
    }
    for note in notes.values():
        remove_element(note)
    first_id = 1 + max([0, *(int(get_attribute(separator, "id")) for separator in root)])
    for new_id, reference in enumerate(references, first_id):
        if (cited_note := notes.get(get_attribute(reference, "id"))) is not None:
            root.append(copy.deepcopy(cited_note))
            root[-1].set(f"{W}id", str(new_id))
            reference.set(f"{W}id", str(new_id))
