"""The parts of a DOCX package. Part names are not fixed, so each is found by a relationship."""

import posixpath
from functools import cached_property

from quillprint.corpus.archives import Archive, Element, parse_xml, resolve_member_path
from quillprint.corpus.readers.docx.runs import get_attribute, is_on

CONTENT_TYPES_PART = "[Content_Types].xml"

_MAX_STYLE_DEPTH = 20  # also terminates cyclic inheritance


class Package(Archive):
    """An OPC package. The package root has the part name ``""``."""

    def __init__(self, data: bytes) -> None:
        super().__init__(data, ".docx")
        self.main = next(iter(self.find_related_parts("", "officeDocument")), "")
        if not self.main:
            raise self.build_corruption_error()

    def get_relationships_part(self, part: str) -> str:
        """Return the name of the relationships part of ``part``, whether or not it exists."""
        directory, file = posixpath.split(part)
        name = posixpath.join(directory, "_rels", f"{file}.rels")
        return self.find(name) or name

    def get_relationships(self, part: str) -> Element | None:
        name = self.get_relationships_part(part)
        return parse_xml(self.read(name)) if name in self.names else None

    def get_target(self, part: str, relationship: Element) -> str | None:
        """Return the target part of ``relationship``, or ``None`` if it is external or missing."""
        if relationship.get("TargetMode") == "External":
            return None
        return self.find(resolve_member_path(part, relationship.get("Target", "")))

    def find_related_parts(self, part: str, *types: str) -> list[str]:
        relationships = self.get_relationships(part)
        matches = (
            []
            if relationships is None
            else [entry for entry in relationships if get_relationship_type(entry) in types]
        )
        return [name for relationship in matches if (name := self.get_target(part, relationship))]

    @cached_property
    def styles(self) -> dict[str, list[Element]]:
        """For each style id, the style followed by its ancestors."""
        styles = {
            get_attribute(style, "styleId"): style
            for part in self.find_related_parts(self.main, "styles")
            for style in parse_xml(self.read(part)).iterfind("{*}style")
        }
        styles.pop("", None)
        ancestries = {id_: [style] for id_, style in styles.items()}
        for ancestry in ancestries.values():
            while len(ancestry) < _MAX_STYLE_DEPTH:
                if (parent := styles.get(get_attribute(ancestry[-1].find("{*}basedOn")))) is None:
                    break
                ancestry.append(parent)
        return ancestries

    @cached_property
    def hidden_style_ids(self) -> set[str]:
        """The ids of the styles that hide their text."""
        toggles_by_id = {
            id_: (toggle for style in ancestry for toggle in style.iterfind("{*}rPr/{*}vanish"))
            for id_, ancestry in self.styles.items()
        }
        return {id_ for id_, toggles in toggles_by_id.items() if is_on(next(toggles, None))}


def get_relationship_type(relationship: Element) -> str:
    """Return the last segment of the type URI. The prefix differs in Strict Open XML."""
    return relationship.get("Type", "").rpartition("/")[2]
