"""The new package: its parts, generated relationships and content types."""

import copy

from lxml import etree

from quillprint.corpus.archives import Element, build_zip
from quillprint.corpus.readers.docx.package import CONTENT_TYPES_PART
from quillprint.corpus.readers.docx.runs import get_attribute, merge_runs
from quillprint.rewriting.writers.ooxml.fields import filter_fields, filter_hyperlinks
from quillprint.rewriting.writers.ooxml.images import EncodedImage
from quillprint.rewriting.writers.ooxml.references import prune_parts
from quillprint.rewriting.writers.ooxml.report import RebuildReport
from quillprint.rewriting.writers.ooxml.schema import NAMESPACES, R, W
from quillprint.rewriting.writers.ooxml.tree import remove_element
from quillprint.rewriting.writers.ooxml.visibility import remove_invisible_characters

MAIN_PART = "document.xml"
_PACKAGE_NAMESPACE = "http://schemas.openxmlformats.org/package/2006"
_OFFICE_TYPE = "application/vnd.openxmlformats-officedocument"
_DEFAULT_TYPES = {
    "rels": "application/vnd.openxmlformats-package.relationships+xml",
    "xml": "application/xml",
    "png": "image/png",
    "jpeg": "image/jpeg",
}
# Parts that the main part is related to without citing a relationship id.
_IMPLICIT_KINDS = ("styles", "numbering", "settings", "theme", "footnotes", "endnotes")


class OutputPackage:
    """``parts`` is keyed by path below ``word/``; ``bookmarks`` by case-folded source name.

    Until ``serialize`` filters them, the parts hold every field code and link target, because
    a link is judged by the edited text.
    """

    def __init__(self) -> None:
        self.parts: dict[str, Element] = {}
        self.bookmarks: dict[str, str] = {}
        self._image_paths: dict[bytes, str] = {}
        self._relationship_ids: dict[tuple[str, str], str] = {}

    def add_relationship(self, kind: str, target: str) -> str:
        ids = self._relationship_ids
        return ids.setdefault((kind, target), f"rId{len(ids) + 1}")

    def add_image(self, image: EncodedImage) -> str:
        path = f"media/image{len(self._image_paths) + 1}.{image.extension}"
        return self.add_relationship("image", self._image_paths.setdefault(image.data, path))

    def get_targets(self) -> dict[str, str]:
        """Return the target of each relationship, by its id."""
        return {id_: target for (_, target), id_ in self._relationship_ids.items()}

    def copy_filtered(self) -> OutputPackage:
        """Return a package whose parts have only the fields and links that would be written."""
        package = copy.copy(self)
        package.parts = self.filter_parts(copy.deepcopy(self.parts[MAIN_PART]), RebuildReport())
        package.bookmarks = {name.casefold(): name for name in self.bookmarks.values()}
        package._relationship_ids = dict(self._relationship_ids)
        return package

    def serialize_for_reading(self) -> bytes:
        """Return the body and styles, unfiltered, for ``map_docx``. This must never be output."""
        return self._pack({name: self.parts[name] for name in (MAIN_PART, "styles.xml")}, {})

    def serialize(self, main_root: Element) -> bytes:
        """Return the DOCX file whose main part is ``main_root``, which is filtered in place."""
        parts = self.filter_parts(main_root, RebuildReport())
        return self._pack(parts, {id_: key for key, id_ in self._relationship_ids.items()})

    def filter_parts(self, main_root: Element, report: RebuildReport) -> dict[str, Element]:
        """Return ``main_root`` and copies of the other parts, with fields and links filtered."""
        parts = {
            name: main_root if name == MAIN_PART else copy.deepcopy(root)
            for name, root in self.parts.items()
        }
        prune_parts(main_root, parts, self.get_targets())
        self._filter_references(list(parts.values()), report)
        for root in parts.values():
            if remove_invisible_characters(root):
                report.removed.add("invisible characters")
            for run in list(root.iter(f"{W}r")):
                if all(c.tag == f"{W}rPr" or (c.tag == f"{W}t" and not c.text) for c in run):
                    remove_element(run)
            # Run boundaries would show where edits were made, and how the text was typed.
            merge_runs(root)
            etree.cleanup_namespaces(root)
        return parts

    def _filter_references(self, roots: list[Element], report: RebuildReport) -> None:
        starts = [start for root in roots for start in root.iter(f"{W}bookmarkStart")]
        defined_names = {get_attribute(start, "name") for start in starts}
        bookmarks = {key: name for key, name in self.bookmarks.items() if name in defined_names}
        targets = self.get_targets()
        used_names: set[str] = set()
        for root in roots:
            used_names |= filter_fields(root, bookmarks, report)
            used_names |= filter_hyperlinks(root, targets, defined_names, report)
        used_ids = {
            get_attribute(s, "id") for s in starts if get_attribute(s, "name") in used_names
        }
        for root in roots:
            for marker in list(root.iter(f"{W}bookmarkStart", f"{W}bookmarkEnd")):
                report.removed.add("bookmark names")
                if get_attribute(marker, "id") not in used_ids:
                    remove_element(marker)

    def _pack(self, parts: dict[str, Element], relationships: dict[str, tuple[str, str]]) -> bytes:
        types = _create_root("content-types", "Types")
        for extension, content_type in _DEFAULT_TYPES.items():
            _append_entry(types, "Default", Extension=extension, ContentType=content_type)
        members: dict[str, Element | bytes] = {
            CONTENT_TYPES_PART: types,
            "_rels/.rels": _build_relationships({"rId1": ("officeDocument", f"word/{MAIN_PART}")}),
        }
        images = {path: data for data, path in self._image_paths.items()}
        for name, root in parts.items():
            members[f"word/{name}"] = root
            _append_entry(types, "Override", PartName=f"/word/{name}", ContentType=_get_type(name))
            ids = (item.get(f"{R}id") or item.get(f"{R}embed") for item in root.iter())
            cited = {id_: relationships[id_] for id_ in ids if id_ and id_ in relationships}
            if name == MAIN_PART:
                for number, other in enumerate(parts, len(relationships) + 1):
                    if (kind := _get_kind(other)) in _IMPLICIT_KINDS:
                        cited[f"rId{number}"] = kind, other
            if cited:
                members[f"word/_rels/{name}.rels"] = _build_relationships(cited)
            members |= {f"word/{p}": images[p] for kind, p in cited.values() if kind == "image"}
        return build_zip(members)


def _get_kind(part_name: str) -> str:
    return part_name.rpartition("/")[2].removesuffix(".xml").rstrip("0123456789")


def _get_type(part_name: str) -> str:
    if (kind := _get_kind(part_name)) == "theme":
        return f"{_OFFICE_TYPE}.theme+xml"
    return f"{_OFFICE_TYPE}.wordprocessingml.{'document.main' if kind == 'document' else kind}+xml"


def _create_root(namespace_name: str, tag: str) -> Element:
    return etree.fromstring(f'<{tag} xmlns="{_PACKAGE_NAMESPACE}/{namespace_name}"/>')


def _append_entry(root: Element, tag: str, **attributes: str) -> Element:
    return etree.SubElement(root, etree.QName(etree.QName(root).namespace, tag), attributes)


def _build_relationships(relationships: dict[str, tuple[str, str]]) -> Element:
    root = _create_root("relationships", "Relationships")
    for id_, (kind, target) in relationships.items():
        type_uri = f"{NAMESPACES['r']}/{kind}"
        entry = _append_entry(root, "Relationship", Id=id_, Type=type_uri, Target=target)
        if kind == "hyperlink":
            entry.set("TargetMode", "External")
    return root
