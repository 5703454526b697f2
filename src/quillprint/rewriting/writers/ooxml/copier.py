"""Copy the allow-listed elements and attributes of source parts into new trees."""

from collections import defaultdict
from itertools import count

from lxml import etree

from quillprint.corpus.archives import Element, parse_xml
from quillprint.corpus.readers.docx.package import Package
from quillprint.corpus.readers.docx.runs import get_attribute, is_on, set_text
from quillprint.rewriting.writers.ooxml.chunks import inline_chunks
from quillprint.rewriting.writers.ooxml.fields import normalize_fields
from quillprint.rewriting.writers.ooxml.fonts import FontMapper
from quillprint.rewriting.writers.ooxml.output import OutputPackage
from quillprint.rewriting.writers.ooxml.pictures import PictureConverter
from quillprint.rewriting.writers.ooxml.report import RebuildReport
from quillprint.rewriting.writers.ooxml.schema import (
    NAMESPACES,
    AttributeRule,
    W,
    filter_value,
    get_prefixed_name,
    get_qualified_name,
    load_element_rules,
)
from quillprint.rewriting.writers.ooxml.styles import StyleNames
from quillprint.rewriting.writers.ooxml.tree import get_text
from quillprint.rewriting.writers.ooxml.visibility import remove_invisible_content

_WRAPPERS = ("w:ins", "w:moveTo", "w:smartTag", "w:customXml", "wps:nvSpPr")
_TEXT_ELEMENTS = ("w:t", "m:t", "w:instrText")
_RUNS = ("w:r", "m:r")
_REQUIRED_ATTRIBUTES = ("w:val", "m:val", "val", "w:name", "fmla", "eqn", "uri")
# These two tables only word the notices. What is copied depends on the allow-list alone.
_REMOVED_LABELS = {
    **dict.fromkeys(("descr", "title", "alt", "o:title", "w:tblCaption"), "alt text"),
    **dict.fromkeys(("w:ins", "w:moveTo", "w:rPrChange", "w:pPrChange"), "tracked changes"),
    **dict.fromkeys(("a:hlinkClick", "href"), "links on pictures"),
    "w:softHyphen": "invisible characters",
    "w:tooltip": "link tooltips",
    "w:lang": "language settings",
}
_LOST_LABELS = {
    **dict.fromkeys(("?:glow", "?:textFill", "?:textOutline", "?:reflection"), "text effects"),
    **dict.fromkeys(("a:pattFill", "a:duotone", "a:clrChange"), "picture and shape effects"),
    **dict.fromkeys(("w:dayShort", "w:monthShort", "w:yearShort"), "legacy date fields"),
    **dict.fromkeys(("w:dayLong", "w:monthLong", "w:yearLong"), "legacy date fields"),
    **dict.fromkeys(("wpg:graphicFrame", "wpc:graphicFrame"), "charts or diagrams in groups"),
    "r:id": "picture fills",
    "w:lvlPicBulletId": "picture bullets",
    "w:subDoc": "linked subdocuments",
    "w:contentPart": "ink",
    "?:contentPart": "ink",
    "w:control": "ActiveX controls",
    "o:OLEObject": "embedded objects",
    "w:objectEmbed": "embedded objects",
}


class PartCopier:
    """``identifiers`` maps, for each value type, source identifiers to their replacements."""

    def __init__(self, package: Package, output: OutputPackage, report: RebuildReport) -> None:
        self._package, self._output, self._report = package, output, report
        self._pictures = PictureConverter(package, report)
        self._shape_ids = count(1)
        self._picture_ids: dict[Element, str] = {}
        self._part_names: dict[str, str | None] = {}
        self._external_targets: dict[str, str] = {}
        self._z_orders: dict[str, str] = {}
        self.fonts, self.styles = FontMapper(package), StyleNames(package)
        self.identifiers: dict[str, dict[str, str]] = defaultdict(dict)
        self.identifiers["numbering_id"]["0"] = "0"  # Zero switches numbering off.
        self.header_parts: dict[str, str] = {}  # source part name to output part name

    def load_part(self, part_name: str) -> Element:
        """Return the displayed content of a source part, whose relationships become current."""
        root = parse_xml(self._package.read(part_name))
        self._part_names, self._external_targets = {}, {}
        relationships = self._package.get_relationships(part_name)
        for relationship in () if relationships is None else relationships:
            id_ = relationship.get("Id", "")
            self._part_names[id_] = self._package.get_target(part_name, relationship)
            self._external_targets[id_] = relationship.get("Target", "")
        remove_invisible_content(root, self._package.hidden_style_ids, self._report)
        inline_chunks(root, self._package, self._part_names, self._report)
        normalize_fields(root, self._report)
        heights = {anchor.get("relativeHeight", "") for anchor in root.iter("{*}anchor")}
        ordered = sorted(heights, key=lambda height: (len(height), height))
        self._z_orders = {height: str(rank) for rank, height in enumerate(ordered, 2)}
        return root

    def copy_part(self, source: Element, root_name: str) -> Element:
        root = etree.Element(get_qualified_name(root_name), nsmap=NAMESPACES)
        self._copy_children(source, root)
        return root

    def copy_element(self, source: Element, parent: Element) -> Element | None:
        """Append the allowed part of ``source`` to ``parent``. Return the copy, if there is one."""
        name = get_prefixed_name(source.tag)
        if name == "w:sdt" and not is_on(source.find("{*}sdtPr/{*}showingPlcHdr")):
            self._report.removed.add("content control properties")
            for content in source.iterfind("{*}sdtContent"):
                self._copy_children(content, parent)
            return None
        if name in _WRAPPERS or (name == "w:object" and source.find("{*}drawing") is not None):
            self._report_omission(name)
            self._copy_children(source, parent)
            return None
        name = "w:pict" if name == "w:object" else name  # Only the preview picture is copied.
        rules = load_element_rules().get(name)
        if rules is None or _is_misplaced(name, parent):
            self._report_omission(name)
            if get_text(source).strip():
                self._report.lost.add("text in unsupported elements")
            return None
        if label := _get_unsupported_graphic_label(name, source):
            self._report.lost.add(label)
            return None
        if name == "w:drawing":  # Converting a picture can change its frame, which precedes it.
            for blip in source.iterfind("*/{*}graphic/*/{*}pic/{*}blipFill/{*}blip"):
                self._convert_image(blip)
        if (attributes := self._copy_attributes(source, rules)) is None:
            return None
        element = etree.SubElement(parent, get_qualified_name(name), attributes)
        if name in _TEXT_ELEMENTS:
            set_text(element, source.text or "")
        elif name in ("wp:align", "wp:posOffset"):
            default = "center" if name == "wp:align" else "0"
            element.text = filter_value("", (source.text or "").strip()) or default
        else:
            self._copy_children(source, element)
        if name in ("w:tc", "w:txbxContent") and element.find(f"{W}p") is None:
            etree.SubElement(element, f"{W}p")  # Word requires one.
        return element

    def _copy_children(self, source: Element, parent: Element) -> None:
        for child in source:
            self.copy_element(child, parent)

    def _report_omission(self, name: str) -> None:
        if name in _LOST_LABELS:
            self._report.lost.add(_LOST_LABELS[name])
        elif name in _REMOVED_LABELS:
            self._report.removed.add(_REMOVED_LABELS[name])

    def _copy_attributes(
        self, source: Element, rules: dict[str, AttributeRule]
    ) -> dict[str, str] | None:
        """Return the allowed attributes, or None if the element is invalid without one."""
        values = {get_prefixed_name(name): value for name, value in source.items()}
        for name in values.keys() - rules.keys():
            if values[name]:
                self._report_omission(name)
        attributes = {}
        for name, rule in rules.items():
            if name not in values and rule.value_type not in ("image", "constant"):
                continue
            value = self._convert_value(rule.value_type, values.get(name, ""), source)
            if (value := rule.default if value is None else value) is not None:
                attributes[get_qualified_name(name)] = value
            elif name in _REQUIRED_ATTRIBUTES or rule.value_type in ("part", "image"):
                return None
        return attributes

    def _convert_value(self, value_type: str, value: str, source: Element) -> str | None:
        match value_type:
            case "constant":
                return None
            case "label":  # displayed text
                return value
            case "font":
                return self.fonts.map_name(value)
            case "style":
                return self.styles.map_id(value)
            case "shape_id":
                return str(next(self._shape_ids))
            case "shape_name":
                is_watermark = source.find("{*}textpath") is not None
                prefix = "PowerPlusWaterMarkObject" if is_watermark else "Shape"
                return f"{prefix}{next(self._shape_ids)}"
            case "z_order":
                return self._z_orders.get(value, "1")
            case "bookmark":
                bookmarks = self._output.bookmarks
                return bookmarks.setdefault(value.casefold(), f"_Ref{len(bookmarks) + 1}")
            case "image":
                return self._convert_image(source)
            case "link":
                fragment = f"#{anchor}" if (anchor := get_attribute(source, "anchor")) else ""
                target = self._external_targets.get(value, "") + fragment
                return self._output.add_relationship("hyperlink", target)
            case "part":
                return self._register_header(value, source)
            case "bookmark_id" | "footnote_id" | "endnote_id" | "numbering_id" | "abstract_id":
                identifiers = self.identifiers[value_type]
                last_id = int(next(reversed(identifiers.values()), "0"))
                return identifiers.setdefault(value, str(max(last_id, 0) + 1))
        return filter_value(value_type, value)

    def _convert_image(self, reference: Element) -> str | None:
        if (relationship_id := self._picture_ids.get(reference)) is None:
            ids = [v for name, v in reference.items() if get_prefixed_name(name).startswith("r:")]
            if not ids and not reference.get("src"):
                return None
            part_name = next(filter(None, map(self._part_names.get, ids)), None)
            image = self._pictures.convert_picture(reference, part_name)
            relationship_id = self._picture_ids[reference] = self._output.add_image(image)
        return relationship_id

    def _register_header(self, relationship_id: str, reference: Element) -> str | None:
        if not (part_name := self._part_names.get(relationship_id)):
            return None
        kind = "header" if "header" in get_prefixed_name(reference.tag) else "footer"
        name = self.header_parts.setdefault(part_name, f"{kind}{len(self.header_parts) + 1}.xml")
        return self._output.add_relationship(kind, name)


def _is_misplaced(name: str, parent: Element) -> bool:
    """Whether the element ``name`` would hold text where ``parent`` does not display it."""
    parent_name = get_prefixed_name(parent.tag)
    if name in _TEXT_ELEMENTS:
        return parent_name not in _RUNS
    return name in (*_RUNS, "w:p") and parent_name.endswith("Pr")


def _get_unsupported_graphic_label(name: str, source: Element) -> str | None:
    if name == "w:pict" and source.find("*/{*}signatureline") is not None:
        return "signature lines"  # Their preview picture shows the signer.
    if name == "w:drawing":
        graphic = source.find("*/{*}graphic/{*}graphicData")
        uri = "" if graphic is None or not len(graphic) else graphic.get("uri", "")
        if not filter_value("graphic_uri", uri):
            labels = {"chart": "charts", "chartex": "charts", "diagram": "SmartArt diagrams"}
            return labels.get(uri.rpartition("/")[2], "unsupported drawings")
    return None
