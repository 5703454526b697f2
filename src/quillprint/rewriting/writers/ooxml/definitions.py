"""Copy the style and numbering definitions that the copied content refers to."""

import re
from collections.abc import Iterable

from lxml import etree

from quillprint.corpus.archives import Element, parse_xml
from quillprint.corpus.readers.docx.package import Package
from quillprint.corpus.readers.docx.runs import get_attribute
from quillprint.rewriting.writers.ooxml.copier import PartCopier
from quillprint.rewriting.writers.ooxml.schema import NAMESPACES, W
from quillprint.rewriting.writers.ooxml.tree import append_child


def load_related_part(package: Package, kind: str) -> Element:
    """Return the main part's related part of this ``kind``, or an empty element."""
    names = package.find_related_parts(package.main, kind)
    return parse_xml(package.read(names[0])) if names else etree.Element("missing")


def copy_definitions(package: Package, copier: PartCopier) -> tuple[Element, Element]:
    """Return the new ``w:styles`` and ``w:numbering``. Call this after copying all content."""
    source = load_related_part(package, "numbering")
    lists = {get_attribute(item, "numId"): item for item in source.iterfind("{*}num")}
    abstract_lists = {
        get_attribute(item, "abstractNumId"): item for item in source.iterfind("{*}abstractNum")
    }
    _register_dependencies(package, copier, lists, abstract_lists)
    copier.styles.is_frozen = True

    styles = etree.Element(f"{W}styles", nsmap=NAMESPACES)
    for defaults in load_related_part(package, "styles").iterfind("{*}docDefaults"):
        copier.copy_element(defaults, styles)
    for style_id, name in copier.styles.names.items():
        if (style := copier.copy_element(package.styles[style_id][0], styles)) is not None:
            style.insert(0, append_child(style, "name", val=name))

    numbering = etree.Element(f"{W}numbering", nsmap=NAMESPACES)
    for value_type, definitions in (("abstract_id", abstract_lists), ("numbering_id", lists)):
        for id_ in list(copier.identifiers[value_type]):
            if id_ in definitions:
                copier.copy_element(definitions[id_], numbering)
    return styles, numbering


def _register_dependencies(
    package: Package,
    copier: PartCopier,
    lists: dict[str, Element],
    abstract_lists: dict[str, Element],
) -> None:
    """Register the default styles, and the transitive closure of what is already registered."""
    style_ids, list_ids = copier.styles.names, copier.identifiers["numbering_id"]
    for style_id, (style, *_) in package.styles.items():
        if get_attribute(style, "default") in ("1", "true", "on"):
            copier.styles.map_id(style_id)
    pending = [package.styles[id_][0] for id_ in style_ids]
    pending += [lists[id_] for id_ in list_ids if id_ in lists]
    visited = set(pending)
    for definition in pending:
        for tag in ("basedOn", "styleLink", "numStyleLink", "numId", "abstractNumId"):
            for reference in definition.iter(f"{{*}}{tag}"):
                id_ = get_attribute(reference)
                copier.copy_element(reference, etree.Element("scratch"))  # registers id_
                if tag in ("numId", "abstractNumId"):
                    dependency = (lists if tag == "numId" else abstract_lists).get(id_)
                else:
                    dependency = package.styles[id_][0] if id_ in package.styles else None
                if dependency is not None and dependency not in visited:
                    visited.add(dependency)
                    pending.append(dependency)


def filter_list_labels(numbering: Element, roots: Iterable[Element]) -> set[str]:
    """Reset labels with words on list levels that ``roots`` do not use. Return those that stay."""
    abstract_ids = {
        get_attribute(item, "numId"): get_attribute(item.find(f"{W}abstractNumId"))
        for item in numbering.iterfind(f"{W}num")
    }
    used_levels: set[tuple[str | None, str]] = set()
    for properties in (item for root in roots for item in root.iter(f"{W}numPr")):
        level_index = get_attribute(properties.find(f"{W}ilvl")) or "0"
        list_id = get_attribute(properties.find(f"{W}numId"))
        used_levels |= {(abstract_ids.get(list_id), level_index), (None, level_index)}
    labels = set()
    for definition in numbering:
        abstract_id: str | None = get_attribute(definition, "abstractNumId") or abstract_ids.get(
            get_attribute(definition, "numId")
        )
        if definition.find(f"{W}styleLink") is not None:
            abstract_id = None  # Any list can reach this definition through its style.
        for level in definition.iter(f"{W}lvl"):
            label = level.find(f"{W}lvlText")
            text = get_attribute(label)
            if label is None or len(re.sub(r"%\d|[\W_]", "", text)) < 2:
                continue
            has_style = level.find(f"{W}pStyle") is not None
            if has_style or (abstract_id, get_attribute(level, "ilvl")) in used_levels:
                labels.add(text)
            else:
                label.set(f"{W}val", "".join(f"{n}." for n in re.findall(r"%\d", text)) or "•")
    return labels
