"""In-place operations on WordprocessingML trees."""

from lxml import etree

from quillprint.corpus.archives import Element
from quillprint.corpus.readers.docx.runs import qualify_name, set_text


def remove_element(element: Element) -> None:
    if (parent := element.getparent()) is not None:
        parent.remove(element)


def replace_element(element: Element, replacements: list[Element]) -> None:
    for replacement in replacements:
        element.addprevious(replacement)
    remove_element(element)


def append_child(parent: Element, name: str, **attributes: str) -> Element:
    """Append an element whose name and ``attributes`` are in the namespace of ``parent``."""
    qualified_attributes = {qualify_name(parent, key): value for key, value in attributes.items()}
    return etree.SubElement(parent, qualify_name(parent, name), qualified_attributes)


def append_text(run: Element, text: str) -> Element:
    """Append a ``w:t`` to ``run``. Control characters, which XML forbids, become spaces."""
    node = append_child(run, "t")
    set_text(node, "".join(c if c >= " " and c not in "\ufffe\uffff" else " " for c in text))
    return node


def get_text(element: Element) -> str:
    return "".join(node.text or "" for node in element.iter("{*}t"))
