"""WordprocessingML runs: attributes, visibility, splitting and merging.

Tags are matched in any namespace, since Strict Open XML has its own.
"""

import copy
from collections.abc import Collection

from lxml import etree

from quillprint.corpus.archives import Element, get_local_name

_XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"


def qualify_name(element: Element, name: str) -> str:
    """Return ``name`` in the namespace of ``element``."""
    return str(element.tag).removesuffix(get_local_name(element)) + name


def get_attribute(element: Element | None, name: str = "val") -> str:
    return "" if element is None else element.get(qualify_name(element, name), "")


def is_on(toggle: Element | None) -> bool:
    """Return the value of a toggle property. Google Docs also writes those that are off."""
    return toggle is not None and get_attribute(toggle) not in ("0", "false", "off")


def is_hidden(run: Element, hidden_style_ids: Collection[str]) -> bool:
    """Return whether ``run`` is hidden by direct formatting or a style. Each style toggles it."""
    if (toggle := run.find("{*}rPr/{*}vanish")) is not None or not hidden_style_ids:
        return is_on(toggle)
    paragraph = next(run.iterancestors("{*}p"), run)
    run_style, paragraph_style = run.find("{*}rPr/{*}rStyle"), paragraph.find("{*}pPr/{*}pStyle")
    return (get_attribute(run_style) in hidden_style_ids) != (
        get_attribute(paragraph_style) in hidden_style_ids
    )


def is_deleted(element: Element) -> bool:
    """Return whether a tracked change deletes this table row, or this paragraph's end mark."""
    properties = element.find("{*}trPr" if get_local_name(element) == "tr" else "{*}pPr/{*}rPr")
    return properties is not None and any(
        get_local_name(child) in ("del", "moveFrom") for child in properties
    )


def set_text(node: Element, text: str) -> None:
    """Set the text of a ``w:t``, with ``xml:space`` so that Word keeps its outer spaces."""
    node.text = text
    node.set(_XML_SPACE, "preserve")


def get_run_properties(run: Element) -> Element | None:
    """Return ``w:rPr``. It is the first child; a search would be linear in a very long run."""
    first = next(iter(run), None)
    return first if first is not None and get_local_name(first) == "rPr" else None


def serialize_formatting(run: Element | None) -> bytes:
    properties = None if run is None else get_run_properties(run)
    return b"" if properties is None or not len(properties) else etree.tostring(properties)


def split_before(node: Element) -> Element:
    """Split the run of ``node`` before ``node``, and return the run that begins with it."""
    run = node.getparent()
    assert run is not None
    if (previous := node.getprevious()) is None or previous is get_run_properties(run):
        return run
    new_run = run.makeelement(run.tag, dict(run.attrib))
    if (properties := get_run_properties(run)) is not None:
        new_run.append(copy.deepcopy(properties))
    new_run.extend([node, *node.itersiblings()])
    run.addnext(new_run)
    return new_run


def merge_runs(root: Element) -> None:
    """Merge adjacent runs that have the same formatting and contain only text."""
    texts: dict[Element, list[str]] = {}
    for run in list(root.iter("{*}r")):
        previous, parent = run.getprevious(), run.getparent()
        if previous is None or parent is None or not (_is_text_run(previous) and _is_text_run(run)):
            continue
        if serialize_formatting(previous) == serialize_formatting(run):
            texts.setdefault(previous[-1], []).append(run[-1].text or "")
            parent.remove(run)
    for node, appended_texts in texts.items():
        set_text(node, "".join([node.text or "", *appended_texts]))


def _is_text_run(run: Element) -> bool:
    return get_local_name(run) == "r" and list(map(get_local_name, run)) in (["t"], ["rPr", "t"])
