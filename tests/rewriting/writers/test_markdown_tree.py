from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import html

from quillprint.corpus.readers.markdown import get_markdown_parser
from quillprint.rewriting.writers.markdown_writer import MarkdownWriter
from quillprint.rewriting.writers.trees.nodes import Mark, Node, merge_text_nodes
from quillprint.rewriting.writers.trees.projection import TreeText

SOURCE = """\
---
author: Jane Roe
---

Pumps
=====

A _quiet_ word \\$5, [[wiki_page|x]] and $a_1 * b_2$.[^1]
Its second line has `code`, ![a *cat*](<my cat.png> "Tom") and <kbd>Ctrl</kbd>.

* [ ] first
* second
    1) inner
    2) more

> quoted **text**

| a | b |
|--:|---|
| 1 \\| 2 | <https://example.org/a_b> |

~~~python
print("```")
~~~

    indented

<!-- a comment -->

[^1]: https://example.org/note
"""


def read_tree(source):
    return MarkdownWriter("a.md", source.encode(), keep_metadata=True).read_tree()


def replace_text(node, old, new):
    if node.type == "text":
        return replace(node, text=node.text.replace(old, new))
    children = (replace_text(child, old, new) for child in node.content)
    return replace(node, content=tuple(c for c in children if c.type != "text" or c.text))


def edit_source(source, old, new):
    file = read_tree(source)
    return file.build_file(replace_text(file.tree, old, new)).decode()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_unchanged_tree_gives_the_same_file(encoding):
    data = SOURCE.replace("\n", "\r\n").encode(encoding)
    file = MarkdownWriter("a.md", data, keep_metadata=True).read_tree()
    assert file.build_file(file.tree) == data


def test_regenerated_blocks_are_read_back_as_the_edited_tree():
    file = read_tree(SOURCE)
    tree = replace_text(replace_text(file.tree, "e", "é"), "P", "B")
    output = file.build_file(tree).decode()
    assert "[[wiki_page|x]] and $a_1 * b_2$.[^1]\nIts sécond" in output
    assert "* [ ] first\n* sécond\n  1) innér\n" in output
    texts = [TreeText("a", item).draft.text for item in (tree, read_tree(output).tree)]
    assert texts[0] == texts[1]
    assert [block.type for block in read_tree(output).tree.content] == [
        block.type for block in tree.content
    ]


@pytest.mark.parametrize(
    ("source", "old", "new", "expected"),
    [
        ("See [my blog](https://x.org) now.", "my blog", "", "See  now."),
        ("See [my blog][1].\n\n[1]: https://x.org", "my blog", "", "See ."),
        ("See [it][1].\n\n[1]: /a\n[2]: /unused", "See", "Read", "Read [it](/a)."),
        ("> See\n>\n> [1]: /unused", "x", "y", "> See"),
        ("It is **very bold** now.", "bold", "", "It is **very**  now."),
        ("**very bold**text", "bold", "bold,", "<strong>very bold,</strong>text"),
        ("- first item\n- second item", "first item", "", "- second item"),
        ("- first\n  - inner\n- second", "first", "", "-\n  - inner\n- second"),
        ("# Title\n\nText", "Title", "", "Text"),
        ("- a\n\ngap\n\n- b", "gap", "", "- a\n\n* b"),
        ("- a\n\ngap\n\n    code", "gap", "", "- a\n\n```\ncode\n```"),
        ("Text", "Text", "# 1 * 2 *is* <b>", "\\# 1 \\* 2 \\*is\\* \\<b>"),
        ("Text", "Text", "a_b [sic] 2 * 3", "a_b [sic] 2 * 3"),
    ],
)
def test_edits_give_valid_markup(source, old, new, expected):
    assert edit_source(source, old, new) == f"{expected}\n"


def test_details_are_those_of_the_edited_tree():
    file = read_tree("[a](https://one.org) and [b](https://two.org) ![](cat.png)")
    details = file.list_details(replace_text(file.tree, "b", ""))
    assert [detail.text for detail in details] == ["https://one.org", "cat.png"]


LINK = Mark("link", {"href": "https://x.org/a (b)&amp;", "title": ""})
MARKS = st.lists(
    st.sampled_from([LINK, *map(Mark, ["em", "strong", "strike", "code"])]), max_size=3
)
TEXTS = st.lists(
    st.sampled_from([*"ab1 *_`[]()<>#-+=!~&\\.|$:", "&amp;", "1. ", "<b>"]), min_size=1, max_size=6
).map("".join)
TAGS = {"a": "link", "em": "em", "strong": "strong", "s": "strike", "code": "code"}


def list_rendered_characters(element, marks=frozenset()):
    marks |= {TAGS[element.tag]} if element.tag in TAGS else set()
    assert element.get("href", "https://x.org/a%20(b)&amp;") == "https://x.org/a%20(b)&amp;"
    characters = [(character, marks) for character in element.text or ""]
    for child in element:
        characters += list_rendered_characters(child, marks)
        characters += [(character, marks) for character in child.tail or ""]
    return [item for item in characters if not item[0].isspace()]


@settings(max_examples=400, deadline=None, derandomize=True)
@given(
    st.lists(st.tuples(TEXTS, MARKS), min_size=1, max_size=4),
    st.sampled_from(["x", "# x", "- x", "> 1. x", "|x|\n|-|"]),
)
def test_any_marked_text_is_rendered_as_it_is_shown(runs, source):
    nodes = merge_text_nodes(
        Node("text", text=text, marks=tuple({m.type: m for m in sorted(marks, key=str)}.values()))
        for text, marks in runs
    )

    def fill(node):
        is_text_block = node.type in ("paragraph", "heading")
        return replace(node, content=nodes if is_text_block else tuple(map(fill, node.content)))

    file = read_tree(source)
    rendered = get_markdown_parser().render(file.build_file(fill(file.tree)).decode())
    assert list_rendered_characters(html.fromstring(f"<div>{rendered}</div>")) == [
        (character, {mark.type for mark in node.marks})
        for node in nodes
        for character in node.text
        if character != " "
    ]


def test_positions_count_code_units_and_skip_objects():
    text = TreeText("a", read_tree("# 😀 Hi\n\n- a ![](x.png)**b** [c](d)").tree)
    assert text.draft.text == "😀 Hi\n\na b c"
    assert text.draft.protected_spans == ((0, 4), (10, 11))
    assert text.to_positions(2, 4) == (4, 6)
    assert text.split_span(6, 9) == [(10, 12), (13, 14)]
    assert text.to_offsets(10, 14) == (6, 9)
