import pytest

BOOK = "A Tale\n\nIt was produced by nobody, and it rained.\n\nThen it stopped."
LICENCE = "Project Gutenberg is a trademark.\nTerms follow."
SMALL_PRINT = (
    f"***START**THE SMALL PRINT!**FOR PUBLIC DOMAIN ETEXTS**START***\n{LICENCE}\n"
    "*END*THE SMALL PRINT! FOR PUBLIC DOMAIN ETEXTS*Ver.04.29.93*END*"
)
ERAS = {
    "1993": (SMALL_PRINT, "End of the Project Gutenberg Etext of A Tale"),
    "1993, no closing line": (f"{SMALL_PRINT}\n\nThis etext was prepared by a volunteer.", ""),
    "2003": (
        f"{LICENCE}\n\n*** START OF THE PROJECT GUTENBERG EBOOK, A TALE ***",
        f"*** END OF THE PROJECT GUTENBERG EBOOK, A TALE ***\n\n{SMALL_PRINT}",
    ),
    "2010": (
        f"{LICENCE}\n\n*** START OF THIS PROJECT GUTENBERG EBOOK A TALE\nOF RAIN ***\n\n"
        "Produced by the Online Distributed\nProofreading Team\n\nTranscriber's note: none.",
        "End of Project Gutenberg's A Tale\n\n"
        f"*** END OF THIS PROJECT GUTENBERG EBOOK A TALE ***\n\n{LICENCE}",
    ),
    "2024": (
        "***\xa0START OF THE PROJECT GUTENBERG EBOOK 1234 ***",
        "*** END OF THE PROJECT GUTENBERG EBOOK 1234 ***",
    ),
}


@pytest.mark.parametrize("era", ERAS)
def test_boilerplate_of_each_era_is_cut(read_document, era):
    header, footer = ERAS[era]
    text, _, cuts = read_document("a.txt", f"{header}\n\n\n{BOOK}\n\n\n{footer}\n")
    assert text == BOOK
    assert "Project Gutenberg" in cuts


def test_boilerplate_is_cut_from_a_page_and_blocks_move_with_the_text(read_document):
    header, footer = ERAS["2010"]
    page = f"<pre>{header}</pre><h1>A Tale</h1><p>It rained.</p><pre>{footer}</pre>"
    assert read_document("a.html", page)[:2] == ("A Tale\n\nIt rained.", [("heading", "A Tale")])


def test_transcriber_markup_and_closing_notes_are_cut(read_document):
    header, footer = ERAS["2010"]
    body = "It rained. " * 300
    book = f"I _will_ go.[Illustration: A door]\n\n{body}\n\nTranscriber's Notes:\n\np. 3: a slip"
    assert (
        read_document("a.txt", f"{header}\n\n{book}\n\n{footer}")[0]
        == f"I will go.\n\n{body.strip()}"
    )


def test_an_essay_about_project_gutenberg_is_unchanged(read_document):
    essay = "Project Gutenberg began in 1971.\n\nIts _first_ text was typed by hand.\n"
    assert read_document("a.txt", essay) == (essay, [], "")


@pytest.mark.parametrize(
    "note",
    [
        "[Transcriber's Note: Errors [sic] were\ncorrected.]",
        "TRANSCRIBER’S NOTES\n\nErrors were\ncorrected.",
        "_Transcriber's note:_ Errors were corrected.",
    ],
)
def test_a_transcribers_note_after_the_title_is_cut(read_document, note):
    header, footer = ERAS["2024"]
    body = (
        "It rained.[Transcriber's note: sic] The transcriber's notes got wet.\n\n" + "Rain. " * 500
    )
    text, _, cuts = read_document("a.txt", f"{header}\n\nA Tale\n\n{note}\n\n{body}\n\n{footer}")
    assert text.startswith("A Tale\n\nIt rained. The transcriber's notes got wet.\n\nRain.")
    assert "the transcriber's notes." in cuts


def test_blocks_move_when_a_transcribers_note_is_cut(read_document):
    header, footer = ERAS["2024"]
    body = "<h1>A Tale</h1><h3>Transcriber's Note</h3><p>Fixed.</p><h2>One</h2>" + "Rain. " * 500
    _, blocks, _ = read_document("a.html", f"<pre>{header}</pre>{body}<pre>{footer}</pre>")
    assert blocks == [("heading", "A Tale"), ("heading", "One")]
