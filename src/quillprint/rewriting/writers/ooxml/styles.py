"""Neutral names and identifiers for the styles that a document uses."""

import re

from quillprint.corpus.readers.docx.document import get_style_kind
from quillprint.corpus.readers.docx.package import Package
from quillprint.corpus.readers.docx.runs import get_attribute

_BUILT_IN_NAME = re.compile(
    r"Normal(?: Table| \(Web\)| Indent)?|Default Paragraph Font|No List|No Spacing|Title|Subtitle"
    r"|(?:heading|toc|index) [1-9]|TOC Heading|header|footer|caption|table of figures|Bibliography"
    r"|(?:footnote|endnote) (?:text|reference)|(?:page|line) number|(?:Followed)?Hyperlink|Strong"
    r"|List(?: Bullet| Number| Continue)?(?: [2-5])?|List Paragraph|Body Text(?: Indent)?(?: [23])?"
    r"|(?:Intense )?Quote|(?:Intense |Subtle )?Emphasis|(?:Block|Plain) Text|Table Grid"
    r"|HTML (?:Code|Preformatted)",
    re.I,
)
# The reader infers a paragraph's kind from its style's name, so a new name must give the same.
_NAMES_BY_KIND = {
    "heading": "Title Style",
    "quotation": "Quotation Style",
    "references": "Bibliography Style",
    "code": "Code Style",
    "table": "Caption Style",
}


class StyleNames:
    """``names`` maps the source id of each style in use to its output name."""

    def __init__(self, package: Package) -> None:
        self._styles = package.styles
        self._used_names: set[str] = set()
        self.names: dict[str, str] = {}
        self.is_frozen = False

    def map_id(self, style_id: str) -> str | None:
        """Return the output id of ``style_id``. Unless ``is_frozen``, this marks it as used."""
        if style_id not in self.names:
            if self.is_frozen or style_id not in self._styles:
                return None
            style = self._styles[style_id][0]
            name = get_attribute(style.find("{*}name"))
            if not _BUILT_IN_NAME.fullmatch(name) or name.casefold() in self._used_names:
                prefix = _NAMES_BY_KIND.get(get_style_kind([style]) or "", "Style")
                name = f"{prefix} {len(self.names) + 1}"
            self.names[style_id] = name
            self._used_names.add(name.casefold())
        return re.sub(r"\W", "", self.names[style_id].title())
