"""Fields and hyperlinks. A code or target is regenerated if it is harmless, and else removed."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from quillprint.corpus.archives import Element, get_local_name
from quillprint.corpus.readers.docx.runs import get_attribute, is_on, qualify_name, set_text
from quillprint.rewriting.writers.ooxml.report import RebuildReport
from quillprint.rewriting.writers.ooxml.schema import R, W
from quillprint.rewriting.writers.ooxml.tree import (
    append_child,
    append_text,
    get_text,
    remove_element,
    replace_element,
)

_CODE_TOKEN = re.compile(r'"[^"]*"|\\.|[^\s"\\]+')
_ALLOWED_ARGUMENT = re.compile(
    r'\\[a-z*]|\d{1,3}|"?\d-\d"?|"?(?:Figure|Table|Equation|Illustration)"?'
    r"|arabic|arabicdash|roman|alphabetic|ordinal|cardtext|mergeformat|charformat",
    re.I,
)
_COMPUTED_FIELDS = re.compile("PAGE|NUMPAGES|SECTION|SECTIONPAGES|AUTONUM(?:LGL|OUT)?|SEQ|TOC")
_BOOKMARK_FIELDS = ("REF", "PAGEREF", "NOTEREF")
# Fields whose display is computed from the code, with no stored result.
_RESULTLESS_FIELDS = ("EQ", "SYMBOL", "LISTNUM", "GOTOBUTTON", "BARCODE", "DISPLAYBARCODE")
# Fields and bound content controls that display who made the file, where, or when.
_IDENTITY_FIELD = re.compile(
    r"""(?:(?:INFO|DOCPROPERTY)\s+\"?)?
    (?:AUTHOR|LASTSAVEDBY|USER(?:NAME|INITIALS|ADDRESS)|FILENAME|TEMPLATE|COMPANY|MANAGER
    |(?:CREATE|SAVE|PRINT)DATE|CREATETIME|LASTSAVEDTIME|LASTPRINTED|EDITTIME|REVNUM)\b""",
    re.IGNORECASE | re.VERBOSE,
)
_IDENTITY_BINDING = re.compile(r"[:/](?:creator|lastModifiedBy|Manager|Company\w*)(?:\[\d+\])?$")
# Other properties, such as the title, are usually content. Their text is kept and reported.
_PROPERTY_FIELD = re.compile(
    r"(?:INFO|DOC(?:PROPERTY|VARIABLE)|TITLE|SUBJECT|KEYWORDS|COMMENTS)\b", re.I
)
# These store their result as the value of a bookmark, and display nothing.
_ASSIGNMENT_FIELD = re.compile(r'(?:SET|ASK)\s+"?([^\s"]+)', re.I)
_URL_SCHEME = re.compile(r"^(?:https?://|mailto:)", re.I)
_CONTENT_TAGS = ("t", "tab", "br", "sym", "drawing", "pict", "object", "noBreakHyphen")


@dataclass
class _Field:
    """``markers`` are the ``w:fldChar`` elements. ``hidden_nodes`` is content inside the code."""

    markers: list[Element]
    code_nodes: list[Element] = field(default_factory=list)
    hidden_nodes: list[Element] = field(default_factory=list)
    result_nodes: list[Element] = field(default_factory=list)
    nested_fields: list[_Field] = field(default_factory=list)

    @property
    def code(self) -> str:
        return _join_text(self.code_nodes)

    @property
    def displayed_nodes(self) -> list[Element]:
        """The nodes of the result, including those of nested fields."""
        fields = [self]
        for complex_field in fields:
            fields += complex_field.nested_fields
        hidden_nodes = set(self.hidden_nodes)
        return [
            node
            for complex_field in fields
            for node in complex_field.result_nodes
            if node not in hidden_nodes
        ]


def _collect_fields(root: Element) -> list[_Field]:
    """Return the fields that have both a begin and an end marker."""
    stack: list[_Field] = []
    fields = []
    for element in root.iter("{*}fldChar", "{*}instrText", *(f"{{*}}{t}" for t in _CONTENT_TAGS)):
        marker_type = get_attribute(element, "fldCharType")
        if marker_type == "begin":
            stack.append(_Field([element]))
        elif not stack or element.find("../../{*}tabs") is not None:
            continue
        elif marker_type:
            stack[-1].markers.append(element)
            if marker_type == "end":
                fields.append(closed_field := stack.pop())
                if stack:
                    stack[-1].nested_fields.append(closed_field)
                if stack and len(stack[-1].markers) == 1:
                    stack[-1].hidden_nodes += closed_field.result_nodes + closed_field.markers
        elif get_local_name(element) == "instrText":
            stack[-1].code_nodes.append(element)
        elif len(stack[-1].markers) == 1:
            stack[-1].hidden_nodes.append(element)
        else:
            stack[-1].result_nodes.append(element)
    return fields


def normalize_fields(root: Element, report: RebuildReport) -> None:
    """Make every field of a source part complex, with what it displays stored as its result."""
    for simple_field in list(root.iter("{*}fldSimple")):
        content, runs = list(simple_field), [append_child(simple_field, "r") for _ in range(4)]
        append_child(runs[0], "fldChar", fldCharType="begin")
        append_child(runs[1], "instrText").text = get_attribute(simple_field, "instr")
        append_child(runs[2], "fldChar", fldCharType="separate")
        append_child(runs[3], "fldChar", fldCharType="end")
        replace_element(simple_field, [*runs[:3], *content, runs[3]])
    variable_names = set()
    for complex_field in _collect_fields(root):
        end, run = complex_field.markers[-1], complex_field.markers[-1].getparent()
        if not complex_field.result_nodes and run is not None:
            if text := _get_display_text(complex_field):
                end.addnext(append_text(run, text))
            elif (name := complex_field.code.partition(" ")[0].upper()) in _RESULTLESS_FIELDS:
                report.lost.add(f"{name} fields")
        if _displays_identity(complex_field):
            _delete_property_text(complex_field.displayed_nodes, report)
            complex_field.nested_fields.clear()  # so that enclosing fields skip them
        elif assignment := _ASSIGNMENT_FIELD.match(complex_field.code):
            variable_names.add(assignment[1].casefold())
            complex_field.hidden_nodes += complex_field.displayed_nodes
            complex_field.nested_fields.clear()
            report.removed.add("hidden text")
        elif _PROPERTY_FIELD.match(complex_field.code):
            report.retained_properties.update(
                filter(None, [_join_text(complex_field.result_nodes)])
            )
        for node in complex_field.hidden_nodes:
            remove_element(node)
    for bookmark in list(root.iter("{*}bookmarkStart")):
        if get_attribute(bookmark, "name").casefold() in variable_names:
            remove_element(bookmark)  # so that each reference to it becomes its displayed text
    for binding in list(root.iter("{*}dataBinding")):
        nodes = binding.findall("../../{*}sdtContent//{*}t")
        if _IDENTITY_BINDING.search(get_attribute(binding, "xpath")):
            _delete_property_text(nodes, report)
        elif "Properties[" in get_attribute(binding, "xpath"):
            report.retained_properties.update(filter(None, [_join_text(nodes)]))


def _displays_identity(complex_field: _Field) -> bool:
    """Return whether ``complex_field`` is an identity field, or repeats a nested one."""
    values = {
        _join_text(nested.result_nodes)
        for nested in complex_field.nested_fields
        if _IDENTITY_FIELD.match(nested.code)
    }
    text = _join_text(complex_field.result_nodes)
    return bool(_IDENTITY_FIELD.match(complex_field.code)) or any(
        value in text for value in values if value
    )


def _delete_property_text(nodes: list[Element], report: RebuildReport) -> None:
    report.deleted_properties.update(filter(None, [_join_text(nodes)]))
    for node in nodes:
        remove_element(node)


def _join_text(nodes: list[Element]) -> str:
    return "".join(node.text or "" for node in nodes).strip()


def _get_display_text(complex_field: _Field) -> str:
    """Return what a form field or macro button displays."""
    if (checkbox := complex_field.markers[0].find("{*}ffData/{*}checkBox")) is not None:
        state = checkbox.find("{*}checked")
        return "☒" if is_on(checkbox.find("{*}default") if state is None else state) else "☐"
    if (menu := complex_field.markers[0].find("{*}ffData/{*}ddList")) is not None:
        entries = {
            str(i): get_attribute(entry) for i, entry in enumerate(menu.findall("{*}listEntry"))
        }
        return entries.get(get_attribute(menu.find("{*}result")) or "0", "")
    match = re.fullmatch(r"MACROBUTTON\s+\S+\s+(.*)", complex_field.code, re.I | re.S)
    return match[1] if match else ""


def filter_fields(root: Element, bookmarks: Mapping[str, str], report: RebuildReport) -> set[str]:
    """Regenerate the allowed field codes of an output part, and reduce other fields to text.

    ``bookmarks`` maps case-folded source names to output names. Return the output names in use.
    """
    retained_elements: set[Element] = set()
    referenced_names: set[str] = set()
    for complex_field in _collect_fields(root):
        if code := _regenerate_code(complex_field, bookmarks, report):
            set_text(complex_field.code_nodes[0], f" {code} ")
            retained_elements.update(complex_field.markers, complex_field.code_nodes[:1])
            referenced_names.update(re.findall(r"_Ref\d+", code))
        elif complex_field.code:
            report.removed.add("field codes (their results stay as text)")
    for element in list(root.iter(f"{W}fldChar", f"{W}instrText")):
        if element not in retained_elements:
            remove_element(element)
    return referenced_names


def _regenerate_code(
    complex_field: _Field, bookmarks: Mapping[str, str], report: RebuildReport
) -> str:
    name, *arguments = _CODE_TOKEN.findall(complex_field.code) or [""]
    name, operands = name.upper(), [argument.strip('"') for argument in arguments] + ["", ""]
    if name == "HYPERLINK" and operands[0] == "\\l":
        bookmark = bookmarks.get(operands[1].casefold())
        return f'HYPERLINK \\l "{bookmark}"' if bookmark else ""
    if name == "HYPERLINK":
        text = _join_text(complex_field.result_nodes)
        if _is_target_visible(operands[0], text):
            return f'HYPERLINK "{operands[0]}"'
        report.link_targets.update(filter(None, operands[:1]))
        return ""
    if name in _BOOKMARK_FIELDS and (bookmark := bookmarks.get(operands[0].casefold())):
        name, arguments = f"{name} {bookmark}", arguments[1:]
    elif not _COMPUTED_FIELDS.fullmatch(name):
        return ""
    if all(map(_ALLOWED_ARGUMENT.fullmatch, arguments)):
        return " ".join([name, *arguments])
    # A page number has to stay computed, even without its format.
    return name if name in ("PAGE", "NUMPAGES", "SECTIONPAGES") else ""


def filter_hyperlinks(
    root: Element, targets: Mapping[str, str], bookmark_names: set[str], report: RebuildReport
) -> set[str]:
    """Reduce to text each ``w:hyperlink`` whose text does not show its external target.

    ``targets`` is keyed by relationship id. Return the ``bookmark_names`` that links refer to.
    """
    referenced_names = set()
    for link in list(root.iter(f"{W}hyperlink")):
        target, anchor = targets.get(link.get(f"{R}id", "")), get_attribute(link, "anchor")
        if target is None and anchor in bookmark_names:
            referenced_names.add(anchor)
        elif target is not None and _is_target_visible(target, get_text(link)):
            link.attrib.pop(qualify_name(link, "anchor"), "")
        else:
            report.link_targets.update([target] if target else [])
            replace_element(link, list(link))
    return referenced_names


def _is_target_visible(target: str, text: str) -> bool:
    """Whether a word of ``text`` is the web or mail address ``target``, ignoring the scheme."""
    address = _URL_SCHEME.sub("", target).removesuffix("/")
    words = (form for word in text.split() for form in (word, word.strip("<>()[].,;")))
    return bool(_URL_SCHEME.match(target) and address) and any(
        _URL_SCHEME.sub("", word).removesuffix("/") == address for word in words
    )
