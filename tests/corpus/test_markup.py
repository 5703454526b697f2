import pytest

from quillprint.corpus.sources import read_corpus
from quillprint.runtime.errors import InputError

TEI = """<TEI xmlns="http://www.tei-c.org/ns/1.0">
<teiHeader><title>Edited by a scholar</title></teiHeader>
<text><front><p>Dedication</p></front><body><div><head>One</head>
<p>She <hi>came</hi> to<pb n="2"/><fw>A HEAD</fw> the <choice><sic>huose</sic><corr>house</corr
></choice><note>An editor's note.</note>&mdash;be-
<lb break="no"/>side the <del>lake</del>sea.</p>
<quote><l>First line,</l> <l>second line.</l></quote></div></body></text></TEI>"""
PLAY = """<PLAY><TITLE>A Play</TITLE><ACT><SCENE><STAGEDIR>Enter both</STAGEDIR>
<SPEECH><SPEAKER>KING</SPEAKER><LINE>Who is there?</LINE><LINE>Speak to me.</LINE></SPEECH>
<SPEECH><SPEAKER>FOOL</SPEAKER><LINE><STAGEDIR>Aside</STAGEDIR> Nobody at all.</LINE></SPEECH>
<SPEECH><SPEAKER>KING</SPEAKER><SPEAKER>FOOL</SPEAKER><LINE>Ha!</LINE></SPEECH>
</SCENE></ACT></PLAY>"""


def test_a_web_page_gives_its_prose_and_blocks(read_document):
    text, blocks, cuts = read_document(
        "a.html",
        """<html><head><title>Site</title><style>p {}</style></head><body>
        <nav>Home</nav><script>go()</script><h1>Rain</h1>
        <p>It <i>rain</i>ed &amp; rained<sup><a href="#n">1</a></sup>,<!-- x -->
           all<span class="pagenum">[7]</span> day.<br>And night.
        <blockquote><p>One.</p><p>Two.</p></blockquote><pre>x  = 1</pre>
        <table><tr><td>a</td><td>b</td></tr></table><p hidden>Secret</p>
        <h2>References</h2><ul><li>A book.<li>A paper.</ul><footer>Contact</footer>
        </body></html><h2>Later</h2>""",
    )
    assert text.startswith("Rain\n\nIt rained & rained, all day.\nAnd night.\n\nOne.")
    assert blocks == [
        ("heading", "Rain"),
        ("quotation", "One.\n\nTwo."),
        ("code", "x  = 1"),
        ("table", "a\tb"),
        ("heading", "References"),
        ("references", "A book.\n\nA paper."),
        ("heading", "Later"),
    ]
    assert not any(word in text for word in ("Site", "Home", "go()", "Secret", "Contact"))
    assert all(cut in cuts for cut in ("menus", "footnotes", "page numbers", "hidden text"))


@pytest.mark.parametrize(
    ("reference", "note"),
    [
        ('<a href="#1"><sup>1</sup></a>', '<p class="sdfootnote">N</p><div title="footer">1</div>'),
        ("<span class=MsoFootnoteReference>[1]</span>", "<p class=MsoFootnoteText>N<o:p></o:p>"),
        ('<sup><a href="#ftnt1">[1]</a></sup>', '<p><a href="#ftnt_ref1">[1]</a> N</p>'),
        ('<a href="#fn1" class="footnote-ref">1</a>', '<div class="footnotes">N</div>'),
    ],
    ids=["LibreOffice", "Word", "Google Docs", "pandoc"],
)
def test_a_word_processors_page_loses_its_notes(read_document, reference, note):
    text, _, cuts = read_document(
        "a.html", f"<p>It was mid&shy;night.{reference} We left.</p>{note}"
    )
    assert (text, "footnotes" in cuts) == ("It was midnight. We left.", True)


def test_prose_laid_out_in_a_table_is_prose(read_document):
    assert (
        read_document("a.html", f"<table><tr><td>{'Many words. ' * 99}</td></tr></table>")[1] == []
    )


def test_deep_html_is_read_whole_or_refused(read_document):
    assert read_document("a.html", "<font>" * 1000 + "Deep.")[0] == "Deep."
    with pytest.raises(InputError, match="nested past the limit"):
        read_document("a.html", "Top." + "<div>" * 5000 + "Deep.")


def test_markdown_is_read_as_its_page(read_document):
    text, blocks, cuts = read_document(
        "a.md",
        "---\ntitle: Hidden\n---\n# Rain\n\nIt *rained*[^1] on [us](http://example.org)\nall day."
        "\n\n> Quoted.\n\n```\nx = 1\n```\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n[^1]: A note.\n",
    )
    assert text == "Rain\n\nIt rained on us all day.\n\nQuoted.\n\nx = 1\n\na\tb\n\n1\t2"
    assert [kind for kind, _ in blocks] == ["heading", "quotation", "code", "table"]
    assert "front matter" in cuts and "footnotes" in cuts


def test_tei_gives_the_authors_text(read_document):
    text, blocks, cuts = read_document("a.xml", TEI)
    assert text == "One\n\nShe came to the house—beside the sea.\n\nFirst line,\nsecond line."
    assert blocks == [("heading", "One"), ("quotation", "First line,\nsecond line.")]
    assert all(cut in cuts for cut in ("TEI header", "front and back", "notes", "running heads"))


def test_tei_names_what_it_includes_and_keeps_sentences_apart(read_document):
    included = '<include xmlns="http://www.w3.org/2001/XInclude" href="b.xml"/>'
    text, _, cuts = read_document(
        "a.xml", f"<TEI><p><s>&Amacr; b.</s><s>C &lt; d.</s></p>{included}</TEI>"
    )
    assert (text, "never opened" in cuts) == ("Ā b. C < d.", True)


def test_words_own_xml_is_refused(read_document):
    with pytest.raises(InputError, match=r"Save it as \.docx"):
        read_document(
            "a.xml", '<package xmlns="http://schemas.microsoft.com/office/2006/xmlPackage"/>'
        )


def test_xml_never_loads_another_file(read_document, write_file):
    secret = write_file("secret.txt", "hidden words")
    with pytest.raises(InputError, match="XML is faulty") as error:
        read_document(
            "a.xml", f'<!DOCTYPE t [<!ENTITY e SYSTEM "{secret.as_uri()}">]><t><p>&e;</p></t>'
        )
    assert "hidden words" not in str(error.value)


def test_xml_that_is_too_deep_or_expands_entities_is_refused(read_document):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    for xml in (
        "<p>" * 300 + "</p>" * 300,
        f'<!DOCTYPE t [<!ENTITY e0 "a">{entities}]><t>&e9;</t>',
    ):
        with pytest.raises(InputError, match="past a limit"):
            read_document("a.xml", xml)


def test_a_plays_speakers_are_authors(write_file):
    corpus = read_corpus(write_file("play.xml", PLAY))
    assert [
        (document.author, document.text, document.metadata["genre"])
        for document in corpus.documents
    ] == [
        ("KING", "Who is there?\nSpeak to me.", "play"),
        ("FOOL", "Nobody at all.", "play"),
    ]
    assert "stage directions" in " ".join(corpus.notices)


def test_a_tei_play_takes_authors_from_the_who_attribute(write_file):
    speeches = '<sp who="#ann"><speaker>A.</speaker><p>Hello there.</p></sp>' * 2
    corpus = read_corpus(write_file("play.xml", f"<TEI><text><body>{speeches}</body></text></TEI>"))
    assert [(document.author, document.text) for document in corpus.documents] == [
        ("ann", "Hello there.")
    ] * 2


def test_a_play_that_is_filed_under_its_playwright_or_questioned_is_one_text(write_file):
    (document,) = read_corpus(write_file("Marlowe_Play.xml", PLAY)).documents
    assert document.author == "Marlowe"
    assert document.text == "A Play\n\nWho is there?\nSpeak to me.\n\nNobody at all.\n\nHa!"
    assert read_corpus(write_file("play.xml", PLAY), keep_empty=True).texts == [document.text]


def test_a_book_is_read_in_the_order_of_its_spine(read_document, build_epub):
    book = build_epub('<h1><a id="x"/>One</h1><p>First.</p>', "<script/><p>Second é.</p>")
    assert read_document("a.epub", book)[:2] == ("One\n\nFirst.\n\nSecond é.", [("heading", "One")])


def test_epub_member_names_are_matched_after_normalization(read_document, pack_zip):
    members = {
        "META-INF/container.xml": '<c><rootfile full-path="B/book.opf"/></c>',
        "B/book.opf": '<p><item id="a" href="../Text/Caf%C3%A9.xhtml#a"/><itemref idref="a"/></p>',
        "text\\cafeXX.xhtml": "<p>Words.</p>",
    }
    # The name is in UTF-8 with a separate accent, and the archive does not say so.
    assert read_document("a.epub", pack_zip(members).replace(b"XX.x", b"\xcc\x81.x"))[0] == "Words."


def test_a_book_with_drm_is_refused(read_document, build_epub):
    encryption = {"META-INF/encryption.xml": '<e><CipherReference URI="B/page%200.xhtml"/></e>'}
    with pytest.raises(InputError, match="DRM"):
        read_document("a.epub", build_epub("<p>x</p>", extra=encryption))


def test_an_archive_that_unpacks_past_the_limit_is_refused(read_document, build_epub, monkeypatch):
    monkeypatch.setattr("quillprint.corpus.archives.MAX_UNPACKED_BYTES", 50_000)
    with pytest.raises(InputError, match="unpacks to more than"):
        read_document("a.epub", build_epub("a" * 30_000, "b" * 30_000))


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        (
            "the car-<lb/>riage at even-\n<lb/>ing, and<lb/>then",
            "the carriage at evening, and then",
        ),
        ("it was a well-<lb/>known fact to them", "it was a well-known fact to them"),
        ("der Wa¬\n<lb/>gen und die Ein-<lb/>und Ausfahrt", "der Wagen und die Ein- und Ausfahrt"),
        ("the car-<fw>riage</fw>\n<pb/><lb/>riage", "the carriage"),
        ("the <app><rdg>garden</rdg><rdg>yard</rdg></app> gate", "the garden gate"),
        ("<app>\n<rdg>old</rdg>\n<rdgGrp><rdg>x</rdg><lem>new</lem></rdgGrp></app>s", "news"),
        ("bel<choice>\n <sic>ei</sic>\n <corr>ie</corr>\n </choice>ve", "believe"),
        ("<choice><reg>old</reg><orig>olde</orig></choice>", "olde"),
        ("<choice><unclear>cat</unclear><unclear>cot</unclear></choice>", "cat"),
        ("wal<subst>\n<del>ks</del>\n<add>ked</add>\n</subst>.", "walked."),
        ("<w>It</w><w>did</w><w>n't</w><pc>(</pc><w>go</w><pc>)</pc><pc>.</pc>", "It didn't (go)."),
        ("\n<w>It</w>\n<w>rose</w>\n<pc>.</pc>", "It rose."),
        ("<w>can</w><w>not</w> <w>go</w>", "cannot go"),
        ("<w>gon</w><w>na </w><w>go</w><c>.</c>", "gonna go."),
        ('<w join="right">zu</w>\n<w>m</w><w>Haus</w>', "zum Haus"),
    ],
)
def test_tei_words_are_whole(read_document, markup, expected):
    assert read_document("a.xml", f"<TEI><text><p>{markup}</p></text></TEI>")[0] == expected


@pytest.mark.parametrize(
    "page",
    [
        '<section epub:type="imprint"><p>By a press.</p></section>',
        '<div role="doc-colophon">Set in Serif.</div>',
        '<section epub:type="backmatter copyright-page">All rights reserved.</section>',
        '<body epub:type="backmatter endnotes"><main><h2>Notes</h2><p>A note.</p></main>',
    ],
)
def test_a_publishers_page_is_cut_by_its_type(read_document, build_epub, page):
    extra = {"B/page 1.xhtml": page if page.startswith("<body") else f"<body>{page}"}
    text, _, cuts = read_document("a.epub", build_epub("<p>The story.</p>", "", extra=extra))
    assert text == "The story."
    assert "colophon" in cuts or "footnotes" in cuts


def test_a_publishers_page_is_cut_by_the_guide_or_its_name(read_document, pack_zip):
    names = ("01_Colophon", "a", "b", "c")
    items = "".join(f'<item id="{n}" href="{n}.htm"/><itemref idref="{n}"/>' for n in names)
    guide = (
        '<reference type="copyright-page" href="a.htm"/><reference type="notes" href="b.htm#n"/>'
    )
    members = {
        "META-INF/container.xml": '<c><rootfile full-path="book.opf"/></c>',
        "book.opf": f"<package>{items}<guide>{guide}</guide></package>",
        **{f"{name}.htm": f"<p>Page {name}.</p>" for name in names},
    }
    assert read_document("a.epub", pack_zip(members))[0] == "Page b.\n\nPage c."
