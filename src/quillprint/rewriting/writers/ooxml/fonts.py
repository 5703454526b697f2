"""Font names: a widely distributed family is kept, and any other gets a generic substitute."""

import re
from functools import cache

from quillprint.corpus.archives import parse_xml
from quillprint.corpus.readers.docx.package import Package
from quillprint.corpus.readers.docx.runs import get_attribute
from quillprint.rewriting.writers.ooxml.schema import read_data_file

_VARIANT_SUFFIXES = (
    r"\d|Thin|(?:Extra|Semi|Demi|Ultra)? ?(?:Light|Bold)|Regular|Book|Medium|Demi|Heavy|Black"
    r"|Italic|Narrow|Cond|Condensed|Rounded|Display|Text|Heading|Sans|Serif|Slab|Mono|Code|Math"
    r"|Gothic|Roman|New|Neue|Next|Nova|Pro|Std|Plus|Basic|Linotype|Unicode|Typewriter|Symbols?"
    r"|Color|Emoji|Historic|Naskh|Arabic|Hebrew|Thai|Devanagari|CJK|SC|TC|JP|KR|UI|MS|MT|LT|ITC|PS"
    r"|CE|CYR|G|O|\((?:Body|Headings)(?: CS)?\)"
)
_GENERIC_FONTS = {"roman": "Times New Roman", "modern": "Courier New"}
_DEFAULT_FONT = "Arial"


@cache
def _compile_font_pattern() -> re.Pattern[str]:
    families = (re.escape(name.strip()) for name in read_data_file("fonts.txt").split(","))
    return re.compile(rf"(?:{'|'.join(families)})(?:[ -]?(?:{_VARIANT_SUFFIXES})){{0,4}}", re.I)


class FontMapper:
    """Maps source font names to output names. ``substitutions`` has those that changed."""

    def __init__(self, package: Package) -> None:
        self.substitutions: dict[str, str] = {}
        self._families = {
            get_attribute(font, "name"): get_attribute(font.find("{*}family"))
            for part in package.find_related_parts(package.main, "fontTable")
            for font in parse_xml(package.read(part)).iterfind("{*}font")
        }

    def map_name(self, name: str) -> str:
        """Return the first allowed name in ``name``, which may list fallbacks after ``;``."""
        for candidate in map(str.strip, name.split(";")):
            if not name or _compile_font_pattern().fullmatch(candidate):
                return candidate
        substitute = _GENERIC_FONTS.get(self._families.get(name, ""), _DEFAULT_FONT)
        return self.substitutions.setdefault(name, substitute)
