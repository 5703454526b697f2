"""The allow-list of namespaces, elements, attributes and attribute values."""

import re
from functools import cache
from importlib.resources import files
from typing import NamedTuple

_OPENXML = "http://schemas.openxmlformats.org"
_WORD_2010 = "http://schemas.microsoft.com/office/word/2010"
NAMESPACES = {
    "w": f"{_OPENXML}/wordprocessingml/2006/main",
    "r": f"{_OPENXML}/officeDocument/2006/relationships",
    "m": f"{_OPENXML}/officeDocument/2006/math",
    "a": f"{_OPENXML}/drawingml/2006/main",
    "wp": f"{_OPENXML}/drawingml/2006/wordprocessingDrawing",
    "pic": f"{_OPENXML}/drawingml/2006/picture",
    "wps": f"{_WORD_2010}/wordprocessingShape",
    "wpg": f"{_WORD_2010}/wordprocessingGroup",
    "wpc": f"{_WORD_2010}/wordprocessingCanvas",
    "v": "urn:schemas-microsoft-com:vml",
    "o": "urn:schemas-microsoft-com:office:office",
    "w10": "urn:schemas-microsoft-com:office:word",
}
W = f"{{{NAMESPACES['w']}}}"
R = f"{{{NAMESPACES['r']}}}"
# Namespace URI to prefix. Strict Open XML has its own URIs, and is written as Transitional.
PREFIXES = {
    variant: prefix
    for prefix, uri in NAMESPACES.items()
    for variant in (uri, uri.replace(_OPENXML, "http://purl.oclc.org/ooxml").replace("/2006", ""))
}
# Strict Open XML also has its own names for shapes and text boxes.
_STRICT_SHAPE_NAMES = {
    **{f"wp:{name}": f"wps:{name}" for name in ("wsp", "spPr", "style", "txbx", "bodyPr")},
    **{f"wp:{name}": f"wps:{name}" for name in ("cNvPr", "cNvSpPr", "cNvCnPr")},
    **{f"wp:{name}": f"wpg:{name}" for name in ("wgp", "grpSp", "grpSpPr", "cNvGrpSpPr")},
    "wp:txbxContent": "w:txbxContent",
    "?:txbxContent": "w:txbxContent",
}

_NUMBER = r"-?(?:\d{1,10}(?:\.\d{1,20})?|\.\d{1,20})(?:%|mm|cm|in|pt|pc|pi|px|f)?"
_OPERAND = r"[#@]?-?\d{1,10}|width|height|[xy]center|lineDrawn|pixel(?:LineWidth|Width|Height)"
_OPERATOR = "val|sum|prod|mid|abs|min|max|if|mod|atan2|sin|cos|tan|sqrt|sumangle|ellipse"
_VALUE_PATTERNS = {
    "": re.compile(_NUMBER),
    "hex": re.compile(r"(?:[0-9A-Fa-f]{2}){1,3}|[01]{12}"),
    "character": re.compile(".?"),
    "vector": re.compile(rf"(?:{_NUMBER})?(?:[, ](?:{_NUMBER})?)*"),
    "path": re.compile(r"(?:[-\d,@# ]|(?:[mlcxetrv]|n[fs]|q[xyb]|a[elrt]|w[ar]){1,3}(?![a-z]))*+"),
    "guide": re.compile(r"adj\d?|hf|vf"),
    "formula": re.compile(rf"(?:{_OPERATOR})(?: (?:{_OPERAND})){{1,3}} ?"),
    "shape_type": re.compile(r"#?_x0000_t\d{1,3}"),
    "vml_color": re.compile(r"(?:#(?:[0-9A-Fa-f]{3}){1,2}|black|white|gray)(?: \[\d{1,4}\])?"),
}
_CSS_PROPERTY = re.compile(
    r"position|left|top|width|height|z-index|rotation|flip|visibility|layout-flow|v-text-anchor"
    r"|margin-(?:left|top)|font-(?:size|weight|style)|mso-(?:wrap-style|fit-shape-to-text"
    r"|layout-flow-alt|position-(?:horizontal|vertical)(?:-relative)?"
    r"|wrap-distance-(?:left|top|right|bottom))"
)


class AttributeRule(NamedTuple):
    """An allowed attribute. ``default`` replaces a value that ``value_type`` rejects."""

    value_type: str
    default: str | None


def read_data_file(name: str) -> str:
    """Return the text of the package data file ``name``, without comment lines."""
    text = files("quillprint.rewriting.writers.ooxml").joinpath(name).read_text(encoding="utf-8")
    return re.sub(r"(?m)^#.*", "", text)


@cache
def load_element_rules() -> dict[str, dict[str, AttributeRule]]:
    """Return the attribute rules of each allowed element, both keyed by prefixed name."""
    rules: dict[str, dict[str, AttributeRule]] = {}
    for entry in filter(None, read_data_file("elements.txt").replace("\n  ", " ").splitlines()):
        elements, attributes = entry.split("|")
        prefix = ""
        for element in elements.split():
            explicit_prefix, _, name = element.rpartition(":")
            prefix = explicit_prefix or prefix
            rules.setdefault(f"{prefix}:{name}", {}).update(
                _parse_attribute_rule(specification, prefix) for specification in attributes.split()
            )
    return rules


def _parse_attribute_rule(specification: str, element_prefix: str) -> tuple[str, AttributeRule]:
    match = re.fullmatch(r"([ro]:)?(\w+)(?::(\w+))?(?:=(.+))?", specification)
    assert match, specification
    prefix = match[1] or (f"{element_prefix}:" if element_prefix in ("w", "m") else "")
    return prefix + match[2], AttributeRule(match[3] or "", match[4])


@cache
def load_keywords() -> frozenset[str]:
    return frozenset(read_data_file("keywords.txt").split())


def get_prefixed_name(qualified_name: object) -> str:
    """Convert ``{uri}name`` to ``prefix:name``. The prefix of an unknown namespace is ``?``."""
    uri, separator, name = str(qualified_name).rpartition("}")
    if separator:
        name = f"{PREFIXES.get(uri[1:], '?')}:{name}"
    return _STRICT_SHAPE_NAMES.get(name, name)


def get_qualified_name(prefixed_name: str) -> str:
    """Convert ``prefix:name`` to ``{uri}name``, with the Transitional URI."""
    prefix, _, name = prefixed_name.rpartition(":")
    return f"{{{NAMESPACES[prefix]}}}{name}" if prefix else name


def filter_value(value_type: str, value: str) -> str | None:
    """Return the allowed part of ``value``, or None if ``value_type`` rejects it."""
    if value_type == "css":
        declarations = (item.partition(":") for item in value.split(";"))
        return ";".join(
            f"{name.strip()}:{setting.strip()}"
            for name, _, setting in declarations
            if _CSS_PROPERTY.fullmatch(name.strip()) and filter_value("", setting.strip())
        )
    if value_type == "graphic_uri":
        prefix = PREFIXES.get(value)
        return NAMESPACES[prefix] if prefix in ("pic", "wps", "wpg", "wpc") else None
    if value_type == "hex":
        value = value.removeprefix("#")
    is_allowed = value in load_keywords() or _VALUE_PATTERNS[value_type].fullmatch(value)
    return value if is_allowed else None
