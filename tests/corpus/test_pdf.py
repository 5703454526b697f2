import zlib

import pytest

from quillprint.corpus import limits
from quillprint.corpus.readers.pdf import worker as pdf_worker
from quillprint.runtime.errors import InputError

PAGES = [
    [
        (70, "It is a well-known truth that a long"),
        (50, "sentence runs on over the end of a well-"),
        (50, "known line."),
        (70, "A second paragraph begins and is inter-"),
    ],
    [(50, "rupted by the turn of the page, and it"), (50, "ends here.")],
    [(70, "The third stands alone on its own page"), (50, "and is short.")],
]


def build_page(number, lines):
    body = [(x, 700 - 12 * row, text) for row, (x, text) in enumerate(lines)]
    return [(50, 760, f"A TALE OF RAIN {number + 10}"), *body, (180, 40, f"- {number} -")]


def test_running_heads_are_cut_and_paragraphs_are_reflowed(read_document, build_pdf):
    text, _, cuts = read_document(
        "a.pdf", build_pdf([build_page(n, page) for n, page in enumerate(PAGES, start=1)])
    )
    assert text.split("\n\n") == [
        "It is a well-known truth that a long sentence runs on over the end of a well-known line.",
        "A second paragraph begins and is interrupted by the turn of the page, and it ends here.",
        "The third stands alone on its own page and is short.",
    ]
    assert cuts == "running heads and page numbers."


def test_pages_without_text_are_named(read_document, build_pdf):
    assert "OCR (2)" in read_document("a.pdf", build_pdf([[(50, 700, "Some words.")], []]))[2]
    with pytest.raises(InputError, match="Run OCR"):
        read_document("a.pdf", build_pdf([[]]))


def build_stream(data, entries="", filter_count=1):
    for _ in range(filter_count):
        data = zlib.compress(data, 1)
    header = f"<</Length {len(data)}/Filter[{'/FlateDecode' * filter_count}]{entries}>>"
    return header.encode() + b"\nstream\n" + data + b"\nendstream"


def build_stream_pdf(streams, contents="3 0 R", page_count=1, font_entries=""):
    """Number ``streams`` from 3. Object N is also the XObject /XN, and all pages are the same."""
    first_page = 3 + len(streams)
    kids = " ".join(f"{first_page + index} 0 R" for index in range(page_count))
    names = "".join(f"/X{number} {number} 0 R" for number in range(3, first_page))
    font = f"/Font<</F<</Type/Font/Subtype/Type1/BaseFont/Courier{font_entries}>>>>"
    page = f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 400 800]/Contents[{contents}]>>"
    pages = (
        f"<</Type/Pages/Count {page_count}/Kids[{kids}]/Resources<<{font}/XObject<<{names}>>>>>>"
    )
    objects = [b"<</Type/Catalog/Pages 2 0 R>>", pages.encode(), *streams]
    objects += [page.encode()] * page_count
    body = b"".join(b"%d 0 obj\n%b\nendobj\n" % pair for pair in enumerate(objects, start=1))
    return b"%PDF-1.5\n" + body + b"trailer\n<</Root 1 0 R>>\n%%EOF"


TEXT_COMMANDS, PATH_COMMANDS = b"BT /F 10 Tf 50 700 Td (Some words.) Tj ET\n", b"0 0 m 9 9 l S\n"
FORM = "/Subtype/Form/BBox[0 0 9 9]"
OVERSIZED = {
    "one stream": lambda: build_stream_pdf([build_stream(PATH_COMMANDS * 2_000_000)]),
    "chained filters": lambda: build_stream_pdf(
        [build_stream(PATH_COMMANDS * 2_000_000, filter_count=3)]
    ),
    "repeated stream": lambda: build_stream_pdf(
        [build_stream(PATH_COMMANDS * 1000)], "3 0 R " * 2000
    ),
    "nested forms": lambda: build_stream_pdf(
        [
            *(build_stream(b"/X%d Do\n" % number * 10, FORM) for number in range(4, 11)),
            build_stream(PATH_COMMANDS, FORM),
        ]
    ),
}


@pytest.mark.parametrize("kind", OVERSIZED)
def test_a_pdf_past_the_memory_limit_is_refused(read_document, monkeypatch, kind):
    monkeypatch.setattr(limits, "PDF_BASE_MEMORY", 40 * limits.MEGABYTE)
    with pytest.raises(InputError, match=r"limit of 4\d MB of memory"):
        read_document("a.pdf", OVERSIZED[kind]())
    assert (
        read_document(
            "b.pdf", build_stream_pdf([build_stream(TEXT_COMMANDS + PATH_COMMANDS * 1000)])
        )[0]
        == "Some words."
    )


def test_a_pdf_past_the_cpu_time_limit_is_refused(read_document, monkeypatch):
    monkeypatch.setattr(limits, "PDF_BASE_SECONDS", 0.2)
    monkeypatch.setattr(limits, "PDF_SECONDS_PER_BYTE", 0)
    with pytest.raises(InputError, match="seconds of CPU time"):
        read_document(
            "a.pdf", build_stream_pdf([build_stream(b"q Q\n" * 1_000_000)], page_count=2000)
        )


def test_the_pixels_of_a_scan_do_not_count(read_document, monkeypatch):
    monkeypatch.setattr(limits, "PDF_BASE_MEMORY", 40 * limits.MEGABYTE)
    entries = "/Subtype/Image/Width 8000/Height 8000/ColorSpace/DeviceGray/BitsPerComponent 8"
    streams = [build_stream(b"/X4 Do\n" + TEXT_COMMANDS), build_stream(bytes(8000 * 8000), entries)]
    assert read_document("a.pdf", build_stream_pdf(streams))[0] == "Some words."


def test_a_worker_is_reused_and_a_dead_one_is_replaced(read_document):
    data = build_stream_pdf([build_stream(TEXT_COMMANDS)])
    worker = pdf_worker._get_worker()
    assert read_document("a.pdf", data)[0] == "Some words."
    assert pdf_worker._get_worker() is worker
    worker.kill()
    worker.wait()
    assert read_document("a.pdf", data)[0] == "Some words."


def test_compounds_keep_their_hyphen_at_the_end_of_a_line(read_document, build_pdf):
    lines = [
        "It was kept by a well-",
        "known painter for twenty-",
        "five years, for the land-",
        "scapes of the neigh-",
        "bours.",
    ]
    page = [(50, 700 - 12 * row, line) for row, line in enumerate(lines)]
    assert read_document("a.pdf", build_pdf([page]))[0] == (
        "It was kept by a well-known painter for twenty-five years, "
        "for the landscapes of the neighbours."
    )


@pytest.mark.parametrize("second_column_shift", [0, 5])
def test_two_columns_stored_row_by_row_are_read_in_order(
    read_document, build_pdf, second_column_shift
):
    first = [
        "The ferry left at six",
        "and we were very late.",
        "Nobody on board cared,",
        "and so the mate went",
    ]
    second = [
        "on coiling his rope as",
        "if he had expected us.",
        "We got to the island",
        "after dark had come.",
    ]
    title = "A title that runs over both of the two columns"
    page = [(30, 740, title)]
    for row, (left, right) in enumerate(zip(first, second, strict=True)):
        page += [(30, 700 - 12 * row, left), (180, 700 - 12 * row - second_column_shift, right)]
    text = read_document("a.pdf", build_pdf([page]))[0]
    assert text.split() == " ".join([title, *first, *second]).split()
    assert "went on coiling" in text


def test_a_table_is_read_row_by_row(read_document, build_pdf):
    page = [
        (x, 700 - 12 * row, f"{name}{row}")
        for row in range(5)
        for x, name in ((30, "a"), (180, "b"))
    ]
    assert read_document("a.pdf", build_pdf([page]))[0].split() == [cell for _, _, cell in page]


def build_mapped_pdf(commands, characters):
    """Return a PDF whose font maps each key of ``characters`` to its value."""
    pairs = "".join(
        f"<{ord(key):02x}><{value.encode('utf-16-be').hex()}>" for key, value in characters.items()
    )
    cmap = f"begincmap {len(characters)} beginbfchar {pairs} endbfchar endcmap"
    streams = [build_stream(commands.encode()), build_stream(cmap.encode())]
    return build_stream_pdf(streams, font_entries="/ToUnicode 4 0 R")


def test_right_to_left_text_is_in_logical_order(read_document):
    characters = dict(zip("abcdef", "שלוםענ", strict=True))
    # Each glyph is drawn separately, from left to right, as Chromium does.
    commands = "".join(
        f"BT /F 10 Tf {50 + 6 * index} {700 - 12 * row} Td ({glyph}) Tj ET\n"
        for row, line in enumerate(["dbce 1948 dcba", "     .dbce dcf"])
        for index, glyph in enumerate(line)
    )
    text = read_document("a.pdf", build_mapped_pdf(commands, characters))[0]
    assert text == "שלום 1948 עולם נום עולם."


def test_positions_do_not_drift_after_astral_characters():
    commands = f"BT /F 10 Tf 50 700 Td ({'x' * 9}) Tj 0 -12 Td (One.) Tj 20 -12 Td (Two.) Tj ET"
    (lines,) = pdf_worker.extract_lines(build_mapped_pdf(commands, {"x": "𝒜"}))
    assert [(line.text, round(line.left)) for line in lines] == [
        ("𝒜" * 9, 50),
        ("One.", 50),
        ("Two.", 70),
    ]


def test_a_scan_with_only_a_stamp_needs_ocr(read_document):
    entries = "/Subtype/Image/Width 1/Height 1/ColorSpace/DeviceGray/BitsPerComponent 8"

    def build_scan(commands):
        page = build_stream(b"q 400 0 0 700 0 50 cm /X4 Do Q\n" + commands)
        return build_stream_pdf([page, build_stream(b"x", entries)])

    with pytest.raises(InputError, match="Run OCR"):
        read_document("a.pdf", build_scan(TEXT_COMMANDS))
    assert read_document("a.pdf", build_scan(b"3 Tr " + TEXT_COMMANDS))[0] == "Some words."
