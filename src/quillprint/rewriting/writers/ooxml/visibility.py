"""Reduce a source part to what a word processor displays with tracked changes accepted."""

from collections.abc import Collection
from itertools import compress, groupby, islice

from quillprint.corpus.archives import Element, get_local_name
from quillprint.corpus.readers.docx.runs import get_attribute, is_deleted, is_hidden, is_on
from quillprint.rewriting.invisible import mask_invisible
from quillprint.rewriting.writers.ooxml.report import RebuildReport
from quillprint.rewriting.writers.ooxml.schema import PREFIXES, W
from quillprint.rewriting.writers.ooxml.tree import get_text, remove_element, replace_element

_SUPPORTED_CHOICES = frozenset(["wps", "wpg", "wpc", "v"])


def remove_invisible_content(
    root: Element, hidden_style_ids: Collection[str], report: RebuildReport
) -> None:
    for alternatives in list(root.iter("{*}AlternateContent")):
        branch = next(filter(_is_supported_branch, alternatives), None)
        if branch is None:  # The copier reports whatever it cannot copy from the first branch.
            branch = next(iter(alternatives), None)
        replace_element(alternatives, [] if branch is None else list(branch))
    joined_paragraphs = list(filter(is_deleted, root.iter("{*}p")))
    for element in list(root.iter()):
        if reason := _get_removal_reason(element, hidden_style_ids):
            report.removed.add(reason)
            remove_element(element)
    for paragraph in joined_paragraphs:
        _join_with_next_paragraph(paragraph)
    for table in list(root.iter("{*}tbl")):
        if table.find(".//{*}tr") is None:
            remove_element(table)
    for cell in list(root.iter("{*}tc")):
        merge = cell.find("{*}tcPr/{*}vMerge")
        if merge is not None and get_attribute(merge) != "restart" and get_text(cell):
            report.removed.add("hidden text")
            del cell[1:]


def remove_invisible_characters(root: Element) -> bool:
    """Remove them from the text, watermarks and list labels of an output part.

    Return whether there were any. A joiner's context may be in another run of its paragraph.
    """
    has_removed = False
    for _, group in groupby(
        root.iter("{*}t"), lambda node: next(node.iterancestors(f"{W}p"), None)
    ):
        nodes = list(group)
        text = "".join(node.text or "" for node in nodes)
        if text.isascii() or not (is_removable := mask_invisible(text)[1]).any():
            continue
        has_removed, is_retained = True, iter(~is_removable)
        for node in nodes:
            source = node.text or ""
            node.text = "".join(compress(source, list(islice(is_retained, len(source)))))
    for tag, name in (("{*}textpath", "string"), (f"{W}lvlText", f"{W}val")):
        for element in root.iter(tag):
            if (is_removable := mask_invisible(label := element.get(name, ""))[1]).any():
                has_removed = True
                element.set(name, "".join(compress(label, ~is_removable)))
    return has_removed


def remove_unused_header_references(root: Element, has_even_headers: bool) -> bool:
    """Remove first-page and even-page headers and footers that no section displays.

    Return whether there were any.
    """
    inherited: dict[tuple[str, str], Element] = {}
    displayed: set[Element] = set()
    for section in root.iter("{*}sectPr"):
        for reference in section.iterchildren("{*}headerReference", "{*}footerReference"):
            inherited[get_local_name(reference), get_attribute(reference, "type")] = reference
        enabled = {"first": is_on(section.find("{*}titlePg")), "even": has_even_headers}
        displayed.update(item for (_, kind), item in inherited.items() if enabled.get(kind, True))
    unused = set(root.iter("{*}headerReference", "{*}footerReference")) - displayed
    for reference in unused:
        remove_element(reference)
    return bool(unused)


def _is_supported_branch(branch: Element) -> bool:
    if get_local_name(branch) == "Fallback":
        return True
    uris = [branch.nsmap.get(prefix, "") for prefix in branch.get("Requires", "").split()]
    return bool(uris) and all(PREFIXES.get(uri) in _SUPPORTED_CHOICES for uri in uris)


def _get_removal_reason(element: Element, hidden_style_ids: Collection[str]) -> str | None:
    match get_local_name(element):
        case "del" | "moveFrom":
            return "tracked changes"
        case "tr" if is_deleted(element):
            return "tracked changes"
        case "tc" if element.find("{*}tcPr/{*}cellDel") is not None:
            return "tracked changes"
        case "r" if is_hidden(element, hidden_style_ids):
            return "hidden text"
        case "r" if _is_hidden_by_table(element, hidden_style_ids):
            return "hidden text"
        case "phant" if (show := element.find("{*}phantPr/{*}show")) is not None and not is_on(
            show
        ):
            return "hidden text"
        case "textpath" if element.get("on") in ("f", "false") and element.get("string"):
            return "hidden text"
        case "drawing" if _has_hidden_flag(element.find("*/{*}docPr")):
            return "hidden shapes"
        case "wsp" | "pic" | "grpSp" if any(
            _has_hidden_flag(element.find(path)) for path in ("{*}cNvPr", "{*}nvPicPr/{*}cNvPr")
        ):
            return "hidden shapes"
    if "visibility:hidden" in element.get("style", "").replace(" ", ""):
        return "hidden shapes"
    return None


def _is_hidden_by_table(run: Element, hidden_style_ids: Collection[str]) -> bool:
    if not hidden_style_ids or run.find("{*}rPr/{*}vanish") is not None:
        return False
    table = next(run.iterancestors("{*}tbl"), run)
    return get_attribute(table.find("{*}tblPr/{*}tblStyle")) in hidden_style_ids


def _has_hidden_flag(properties: Element | None) -> bool:
    return properties is not None and properties.get("hidden") in ("1", "true")


def _join_with_next_paragraph(paragraph: Element) -> None:
    following = paragraph.getnext()
    if following is not None and following.tag == paragraph.tag:
        index = int(following.find("{*}pPr") is not None)
        following[index:index] = [child for child in paragraph if get_local_name(child) != "pPr"]
        remove_element(paragraph)
