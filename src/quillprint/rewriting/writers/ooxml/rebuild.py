"""Build a new package from the parts that a DOCX file displays."""

from lxml import etree

from quillprint.corpus.archives import Element, get_local_name, parse_xml
from quillprint.corpus.readers.docx.package import Package, get_relationship_type
from quillprint.corpus.readers.docx.runs import get_attribute, is_on, qualify_name
from quillprint.rewriting.details import format_name_list
from quillprint.rewriting.writers.ooxml.copier import PartCopier
from quillprint.rewriting.writers.ooxml.definitions import (
    copy_definitions,
    filter_list_labels,
    load_related_part,
)
from quillprint.rewriting.writers.ooxml.output import MAIN_PART, OutputPackage
from quillprint.rewriting.writers.ooxml.report import RebuildReport
from quillprint.rewriting.writers.ooxml.schema import NAMESPACES, W
from quillprint.rewriting.writers.ooxml.tree import append_child, get_text, remove_element
from quillprint.rewriting.writers.ooxml.visibility import remove_unused_header_references

_SEPARATOR_TYPES = ("separator", "continuationSeparator", "continuationNotice")
# Relationship type to its wording in the notice.
_REMOVED_PART_LABELS = {
    **dict.fromkeys(("core-properties", "extended-properties"), "document properties"),
    "custom-properties": "document properties",
    "thumbnail": "the thumbnail",
    "origin": "digital signatures",
    "comments": "comments",
    "customXml": "custom XML",
    "glossaryDocument": "building blocks",
    "vbaProject": "macros",
    "styles": "unused styles and custom style names",
    "theme": "theme names",
    "settings": "editing history",
}
# XPath to the wording for content that is copied but not disguised.
_UNEDITED_CONTENT = {
    "self::w:hdr//w:t | self::w:ftr//w:t": "headers or footers",
    "w:footnote//w:t | w:endnote//w:t": "notes",
    ".//w:txbxContent": "text boxes",
    ".//v:textpath/@string": "watermarks or WordArt",
    ".//m:t": "equations",
    ".//w:showingPlcHdr": "placeholder text",
    ".//a:blip | .//v:imagedata": "pictures",
}
# Runs of 3 points or less, and white runs with no shading or shape behind them. A picture or a
# table style can make white text legible, so these are reported and not removed.
_ILLEGIBLE_RUNS = (
    ".//w:r[w:rPr/w:sz/@w:val <= 6 or translate(w:rPr/w:color/@w:val, 'f', 'F') = 'FFFFFF'"
    " and not(ancestor::w:txbxContent | ancestor-or-self::*/*[self::w:rPr or self::w:pPr or"
    " self::w:tcPr][1]/w:shd[@w:fill != 'auto' and @w:fill != 'FFFFFF'])]"
)
_UNEDITED_PARAGRAPHS = "self::*[not(w:body)]//w:p | .//w:txbxContent//w:p | .//v:textpath"


def rebuild_package(data: bytes, report: RebuildReport) -> OutputPackage:
    package, output = Package(data), OutputPackage()
    copier, parts = PartCopier(package, output, report), output.parts
    settings = load_related_part(package, "settings")
    for kind in ("footnote", "endnote"):
        notes = load_related_part(package, f"{kind}s")
        separators = (note for note in notes if get_attribute(note, "type") in _SEPARATOR_TYPES)
        for id_, note in enumerate(separators, -1):
            copier.identifiers[f"{kind}_id"][get_attribute(note, "id")] = str(id_)

    document = copier.load_part(package.main)
    if get_local_name(document) != "document":
        raise package.build_corruption_error()
    if remove_unused_header_references(document, is_on(settings.find("{*}evenAndOddHeaders"))):
        report.removed.add("headers and footers that no page shows")
    parts[MAIN_PART] = copier.copy_part(document, "w:document")
    for source_name, name in list(copier.header_parts.items()):
        root_name = "w:hdr" if name.startswith("header") else "w:ftr"
        parts[name] = copier.copy_part(copier.load_part(source_name), root_name)
    for kind in ("footnote", "endnote"):
        for source_name in package.find_related_parts(package.main, f"{kind}s")[:1]:
            parts[f"{kind}s.xml"] = _copy_notes(copier, copier.load_part(source_name), kind)
    content_roots = list(parts.values())

    parts["styles.xml"], numbering = copy_definitions(package, copier)
    if len(numbering):
        parts["numbering.xml"] = numbering
    parts["settings.xml"] = copier.copy_part(settings, "w:settings")
    if len(theme := load_related_part(package, "theme")):
        parts["theme/theme1.xml"] = _copy_theme(copier, theme)
    for root in parts.values():
        if root not in content_roots:  # No text of a definition part is displayed.
            etree.strip_elements(root, "{*}t", "{*}instrText", "{*}drawing", "{*}pict")

    if labels := filter_list_labels(numbering, [*content_roots, parts["styles.xml"]]):
        report.warnings.append(
            (
                "docx_list_labels_kept",
                f"keeps these list labels: {format_name_list(sorted(labels))}",
            )
        )
    if fonts := [f"{old} → {new}" for old, new in copier.fonts.substitutions.items()]:
        report.warnings.append(
            (
                "docx_fonts_replaced",
                f"has uncommon fonts, which are replaced: {format_name_list(fonts)}",
            )
        )
    _report_content(package, content_roots, report)
    return output


def _copy_notes(copier: PartCopier, source: Element, kind: str) -> Element:
    """Copy the separators, then the referenced notes in the order of their references."""
    root = etree.Element(f"{W}{kind}s", nsmap=NAMESPACES)
    notes = {get_attribute(note, "id"): note for note in source}
    for source_id, output_id in list(copier.identifiers[f"{kind}_id"].items()):
        if source_id in notes:
            copier.copy_element(notes[source_id], root)
        else:
            append_child(append_child(root, kind, id=output_id), "p")
    return root


def _copy_theme(copier: PartCopier, source: Element) -> Element:
    for fill in list(source.iter("{*}blipFill")):  # The style lists must keep their length.
        fill.addnext(fill.makeelement(qualify_name(fill, "noFill")))
        remove_element(fill)
    theme = copier.copy_part(source, "a:theme")
    theme.set("name", "Office")
    return theme


def _report_content(package: Package, roots: list[Element], report: RebuildReport) -> None:
    for part_name in ("", package.main):
        relationships = package.get_relationships(part_name)
        kinds = () if relationships is None else map(get_relationship_type, relationships)
        report.removed.update(filter(None, map(_REMOVED_PART_LABELS.get, kinds)))
    if labels := [
        label
        for path, label in _UNEDITED_CONTENT.items()
        if any(root.xpath(path, namespaces=NAMESPACES) for root in roots)
    ]:
        report.warnings.append(
            (
                "docx_content_unedited",
                f"has content that is not disguised: {', '.join(labels)}. Check it.",
            )
        )
    runs = (run for root in roots for run in root.xpath(_ILLEGIBLE_RUNS, namespaces=NAMESPACES))
    if texts := list(dict.fromkeys(filter(None, (get_text(run).strip() for run in runs)))):
        report.warnings.append(
            (
                "docx_illegible_text_kept",
                "keeps white or tiny text, which you may not see but others can copy. Check each: "
                f"{format_name_list(texts)}",
            )
        )
    report.unedited_text = "\n".join(
        element.get("string") or get_text(element)
        for root in roots
        for element in root.xpath(_UNEDITED_PARAGRAPHS, namespaces=NAMESPACES)
    )
    text = "\n".join(map(get_text, roots)).casefold()
    authors = {
        (element.text or "").strip()
        for part in package.read_all(package.find_related_parts("", "core-properties")).values()
        for element in parse_xml(part).iter("{*}creator", "{*}lastModifiedBy")
    }
    report.warnings += (
        (
            "docx_author_name_kept",
            f"still holds the name “{author}”, which its properties gave as an author's.",
        )
        for author in sorted(authors)
        if len(author) > 2 and author.casefold() in text
    )
