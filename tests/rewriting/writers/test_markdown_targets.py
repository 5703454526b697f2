import pytest

from quillprint.rewriting.writers.markdown_targets import find_link_targets

LINK, IMAGE, TITLE = "link target", "image path", "link title"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("[a](https://example.org/roe_(1))", [(LINK, "https://example.org/roe_(1)")]),
        ('[a](/b "Roe\'s notes")', [(LINK, "/b"), (TITLE, "Roe's notes")]),
        ("[//]: # (ask Roe)\n[//]: # (or Doe)", [(TITLE, "ask Roe"), (TITLE, "or Doe")]),
        ('a <img alt="Roe" title=Doe>', [(TITLE, "Roe"), (TITLE, "Doe")]),
        ("[![a](/Users/roe/a)](file:///roé)", [(LINK, "file:///roé"), (IMAGE, "/Users/roe/a")]),
        ("![a][b]\n\n[b]: <My Files/roe>", [(IMAGE, "My Files/roe")]),
        ("[unused]: /one\n[unused]: /two", [(LINK, "/one"), (LINK, "/two")]),
        ("<roe@example.org>", [(LINK, "mailto:roe@example.org")]),
        ("a <A HREF='/x?a&amp;b'>b</A> <img src=roe>", [(LINK, "/x?a&b"), (IMAGE, "roe")]),
        ('<div style="background: url(/roe)">\n</div>', [(IMAGE, "/roe")]),
        (
            '---\ntitle: Pumps\ncover: "Jane Roe.png"\nbibliography: C:\\roe\\refs\n---\nText',
            [(IMAGE, "Jane Roe.png"), (LINK, "C:\\roe\\refs")],
        ),
        ("![a](/Users/Jane Roe/a) [[Roe|b]]", [(IMAGE, "/Users/Jane Roe/a"), (LINK, "Roe")]),
        ("| a |\n|---|\n| [b](/roe) |", [(LINK, "/roe")]),
        ("<!-- from /home/roe -->", [(LINK, "/home/roe")]),
        ("`[a](code)`\n\n```\n[a](code)\n```", []),
    ],
)
def test_targets_are_found_in_every_syntax(source, expected):
    assert [(detail.kind, detail.text) for detail in find_link_targets(source)] == expected
