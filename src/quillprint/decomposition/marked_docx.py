"""A copy of a .docx with shaded runs and comments. The rest of the file is unchanged."""

import posixpath
from bisect import bisect_left, bisect_right
from collections.abc import Iterator

from lxml import etree

from quillprint.corpus.archives import Element, build_zip, get_local_name, parse_xml
from quillprint.corpus.decoding import normalize_text
from quillprint.corpus.documents import UnreadableError
from quillprint.corpus.readers.docx.document import TextSpan, map_docx
from quillprint.corpus.readers.docx.package import (
    CONTENT_TYPES_PART,
    Package,
    get_relationship_type,
)
from quillprint.corpus.readers.docx.runs import (
    get_attribute,
    get_run_properties,
    qualify_name,
    set_text,
    split_before,
)
from quillprint.decomposition.result import OUTLIER_CAUTION, Decomposition
from quillprint.runtime.errors import InputError
from quillprint.text.invisible import map_visible_offsets, remove_invisible

# Pale versions of the reports' series colours.
_FILL_COLOURS = ("CCE3F0", "FAECCC", "CCECE3", "F5E4ED", "DDF0FB", "F7DFCC", "E8E5F6", "EFEDD4")
# Word rejects a run whose properties are not in the schema's order.
_PROPERTIES_AFTER_SHADING = (
    *("fitText", "vertAlign", "rtl", "cs", "em", "lang"),
    *("eastAsianLayout", "specVanish", "oMath", "rPrChange"),
)
_COMMENTS_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml.comments+xml"
_RELATIONSHIPS_NAMESPACE = "http://schemas.openxmlformats.org/package/2006/relationships"


def build_marked_docx(data: bytes, result: Decomposition) -> bytes:
    """Return the marked copy of the .docx ``data``, of which ``result`` is the decomposition."""
    try:
        return _mark_package(data, result)
    except UnreadableError as error:
        raise InputError(f"Cannot make a coloured copy of the .docx: {error}") from error


def _mark_package(data: bytes, result: Decomposition) -> bytes:
    package = Package(data)
    members, mapped = package.read_all(package.names), map_docx(data)
    if remove_invisible(mapped.prose.text) != result.text:
        raise InputError("The .docx is not the text that was decomposed. Decompose it again.")
    changed_parts = {package.main: mapped.root}
    if comment_texts := _list_comments(result):
        # The offsets of ``result`` exclude invisible characters, and those of ``mapped`` do not.
        to_original = map_visible_offsets(mapped.prose.text)
        fills = _assign_fills(result)
        fill_starts, colours = to_original[list(fills)].tolist(), list(fills.values())
        comment_starts = to_original[[offset for offset, _ in comment_texts]].tolist()
        splits = sorted({*fill_starts, *comment_starts})
        # In reverse order, so that no node of a long run is moved twice.
        runs = [run for span in mapped.spans[::-1] for run in _split_span(span, splits)][::-1]
        for start, run in runs:
            if colour := colours[max(bisect_right(fill_starts, start) - 1, 0)]:
                _shade_run(run, colour)
        comments = _get_or_create_comments(Package(data), changed_parts)
        ids = [get_attribute(comment, "id") for comment in comments]
        first_id = max((int(value) for value in ids if value.isdecimal()), default=-1) + 1
        run_starts = [start for start, _ in runs]
        for index, (_, paragraphs) in enumerate(comment_texts):
            _, anchor = runs[min(bisect_left(run_starts, comment_starts[index]), len(runs) - 1)]
            _add_comment(comments, anchor, str(first_id + index), paragraphs)
    return build_zip({**members, **changed_parts})


def _assign_fills(result: Decomposition) -> dict[int, str | None]:
    """Return the fill colour that starts at each offset, in ascending order of offset."""
    if not result.seams:
        return {0: None} | {
            result.outliers[0].start: _FILL_COLOURS[1],
            result.outliers[0].end: None,
        }
    return {
        run.start: None if run.author is None else _FILL_COLOURS[run.author % len(_FILL_COLOURS)]
        for run in result.merge_units()
    }


def _list_comments(result: Decomposition) -> list[tuple[int, list[str]]]:
    """Return the offset and the paragraphs of each comment."""
    comments = []
    for change in result.seams:
        before, after = result.hands[change.before].label, result.hands[change.after].label
        percent = min(round(100 * change.confidence), 99)
        heading = f"The style changes here, from {before} to {after} (confidence {percent}%)."
        comments.append((change.offset, [heading, *change.reasons]))
    for outlier in result.outliers[:1]:
        word_count = len(result.text[outlier.start : outlier.end].split())
        heading = f"The passage of {word_count:,} words that begins here differs most in style."
        comments.append((outlier.start, [heading, *outlier.reasons, OUTLIER_CAUTION]))
    return comments


def _create_element(context: Element, name: str, **attributes: str) -> Element:
    """Return a new element in the namespace of ``context``."""
    qualified = {qualify_name(context, key): value for key, value in attributes.items()}
    return context.makeelement(qualify_name(context, name), qualified)


def _split_span(span: TextSpan, splits: list[int]) -> Iterator[tuple[int, Element]]:
    """Move ``span`` into its own runs, split at ``splits``. Yield (offset, run), last first."""
    node = span.node
    inner_splits = splits[bisect_right(splits, span.start) : bisect_left(splits, span.end)]
    for offset in inner_splits[::-1] if get_local_name(node) == "t" else ():
        text, index = normalize_text(node.text or ""), offset - span.start + span.node_offset
        node.addnext(sibling := node.makeelement(node.tag))
        set_text(node, text[:index])
        set_text(sibling, text[index:])
        yield offset, split_before(sibling)
    yield span.start, split_before(node)


def _shade_run(run: Element, colour: str) -> None:
    if (properties := get_run_properties(run)) is None:
        run.insert(0, properties := _create_element(run, "rPr"))
    for shading in properties.findall("{*}shd"):
        properties.remove(shading)
    preceding = [i for i, child in enumerate(properties) if _precedes_shading(child, run)]
    shading = _create_element(run, "shd", val="clear", color="auto", fill=colour)
    properties.insert(max(preceding, default=-1) + 1, shading)


def _precedes_shading(child: Element, run: Element) -> bool:
    """Extensions, which have other namespaces, come last, except for an emoji's font."""
    name = get_local_name(child)
    is_standard = child.tag == qualify_name(run, name)
    return name == "AlternateContent" or (is_standard and name not in _PROPERTIES_AFTER_SHADING)


def _get_or_create_comments(package: Package, changed_parts: dict[str, Element]) -> Element:
    """Return the root of the comments part, and add every modified part to ``changed_parts``."""
    for name in package.find_related_parts(package.main, "comments"):
        return changed_parts.setdefault(name, parse_xml(package.read(name)))
    if (relationships := package.get_relationships(package.main)) is None:
        namespace = _RELATIONSHIPS_NAMESPACE
        relationships = etree.Element(f"{{{namespace}}}Relationships", nsmap={None: namespace})
    # Strict and transitional files have different prefixes in their relationship types.
    type_prefix = next(
        relationship.get("Type", "").removesuffix("officeDocument")
        for relationship in parse_xml(package.read(package.get_relationships_part("")))
        if get_relationship_type(relationship) == "officeDocument"
    )
    attributes = {"Id": "rIdQuillprint", "Type": f"{type_prefix}comments", "Target": "comments.xml"}
    etree.SubElement(relationships, qualify_name(relationships, "Relationship"), attributes)
    name = posixpath.join(posixpath.dirname(package.main), "comments.xml")
    types = parse_xml(package.read(CONTENT_TYPES_PART))
    etree.SubElement(
        types, qualify_name(types, "Override"), PartName=f"/{name}", ContentType=_COMMENTS_TYPE
    )
    root = changed_parts[package.main]
    changed_parts[package.get_relationships_part(package.main)] = relationships
    changed_parts[CONTENT_TYPES_PART] = types
    changed_parts[name] = etree.Element(qualify_name(root, "comments"), nsmap=root.nsmap)
    return changed_parts[name]


def _add_comment(comments: Element, run: Element, comment_id: str, paragraphs: list[str]) -> None:
    comment = _create_element(comments, "comment", id=comment_id, author="Quillprint", initials="Q")
    for paragraph in paragraphs:
        element = comment
        for name in ("p", "r", "t"):
            element = etree.SubElement(element, qualify_name(comments, name))
        element.text = "".join(filter(str.isprintable, paragraph))
    comments.append(comment)
    reference = _create_element(run, "r")
    reference.append(_create_element(run, "commentReference", id=comment_id))
    run.addprevious(_create_element(run, "commentRangeStart", id=comment_id))
    run.addnext(reference)
    run.addnext(_create_element(run, "commentRangeEnd", id=comment_id))
