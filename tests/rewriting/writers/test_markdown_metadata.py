import pytest

from quillprint.rewriting.writers.markdown_writer import MarkdownWriter

YAML = """---
title: "Pumps # 1" # by Roe
# Roe's draft
author:
- name: Jane Roe
  title: Dr Roe
tags:
- pumps
"last edited by": >
  Roe

  Roe
lang: en
---

Text.
"""
TOML = """+++
title = "Pumps"
  author = "Roe"
tags = [
  "pumps",
]
[editor]
title = "Dr Roe"
+++

Text.
"""
CASES = [
    (YAML, '---\ntitle: "Pumps # 1"\ntags:\n- pumps\nlang: en\n---\n\nText.\n'),
    (TOML, '+++\ntitle = "Pumps"\ntags = [\n  "pumps",\n]\n+++\n\nText.\n'),
    ("---\nauthor: Roe\n---\n\n<!-- Roe -->\n\nText.\n", "Text.\n"),
    ("One.\n\n<!-- Roe\n\n```\nRoe -->\n\nTwo.\n", "One.\n\nTwo.\n"),
    ("One.\n<!-- Roe -->\nTwo.\n", "One.\n\nTwo.\n"),
    ("A café <!-- `Roe --> and<!--Roe--> `x`. <!-- Roe -->\n", "A café and `x`.\n"),
    ("<div>`<!-- Roe -->`</div>\n", "<div>``</div>\n"),
    ("- a ` b\n- c <!-- Roe --> `\n", "- a ` b\n- c `\n"),
    ("One.\n\n[//]: # (Roe)\n\nTwo.\n", "One.\n\nTwo.\n"),
    ("One.\n\n<!-- Roe\n\nRoe\n", "One.\n\n"),
]


@pytest.mark.parametrize(("source", "expected"), CASES)
@pytest.mark.parametrize(("line_end", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-16")])
def test_metadata_is_removed_from_the_file_and_the_tree(source, expected, line_end, encoding):
    writer = MarkdownWriter("a.md", source.replace("\n", line_end).encode(encoding))
    assert writer.build_file([]) == expected.replace("\n", line_end).encode(encoding)
    file = writer.read_tree()
    assert file.build_file(file.tree).decode(encoding).split() == expected.split()
    assert writer.notices[0].code == "markdown_metadata_removed"


@pytest.mark.parametrize("source", [source for source, _ in CASES])
def test_keep_metadata_changes_neither_the_file_nor_the_draft(source):
    writer = MarkdownWriter("a.md", source.encode(), keep_metadata=True)
    assert writer.build_file([]) == source.encode()
    assert writer.draft == MarkdownWriter("a.md", source.encode()).draft


@pytest.mark.parametrize(
    "source",
    [
        "Use `<!-- a -->` or \\<!-- b -->.\n",
        "```html\n<!-- a -->\n```\n\n    <!-- b -->\n",
        "An arrow <!-- is not a comment.\n\nText.\n",
    ],
)
def test_displayed_comment_markers_are_kept(source):
    writer = MarkdownWriter("a.md", source.encode())
    assert (writer.build_file([]), writer.notices) == (source.encode(), ())


def test_the_notice_names_the_removed_keys_and_details_omit_their_values():
    writer = MarkdownWriter("a.md", f"{YAML}\n<!-- /home/roe -->\n".encode())
    assert all(part in writer.notices[0] for part in ("3 comments", "author", "last edited by"))
    assert writer.details == ()
