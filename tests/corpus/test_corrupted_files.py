"""Corrupted files of every format raise only our own errors, or give well-formed text."""

import io
import json
import random
import subprocess
import sys
import unicodedata
import zipfile
from contextlib import suppress

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from quillprint.corpus.frequency_tables import read_frequency_table
from quillprint.corpus.readers.contents import Prose
from quillprint.corpus.readers.registry import read_contents
from quillprint.corpus.sources import read_corpus
from quillprint.runtime.errors import QuillprintError

MUTATION_COUNT = 250
FRAGMENTS = [bytes([byte]) for byte in b"\"'<>&/[]{}:,;\n\r\t\0\xff\xe9*_-9"] + [b"\xcc\x81"]
TEXTS = {
    ".txt": "3/9/24, 8:05 PM - Ann: hi: there\nmore\n[3/9/24, 8:06:00 PM] Bo: <Media omitted>\n",
    ".text": "*** START OF THE PROJECT GUTENBERG EBOOK X ***\n\nProduced by A\n\n_Hi_\n\n"
    "*** END OF THE PROJECT GUTENBERG EBOOK X ***\n",
    "": "=" * 30 + "\nGuild: G\n\n[3/9/2024 8:05 PM] Ann\nhi\n{Embed}\nx\n",
    ".md": "---\na: b\n---\n# Hé\n\n> q[^1]\n\n|a|\n|-|\n|b|\n\n[^1]: n\n",
    ".html": "<main><h1>Hé</h1><table><tr><td>a<pre> b</pre></table><sup><a href='#'>1</a></main>",
    ".xml": "<TEI><sp who='#a'><speaker>A</speaker><l>bé<lb break='no'/>c</l></sp></TEI>",
    ".csv": 'Title\nid,author,text\n1,Ann,"a, ""b""\nc"\n2,Bo,é\n',
    ".jsonl": '{"id": 1, "text": ["a", "b"]}\n{"author": {"name": "A"}, "text": "\\u00e9"}\n',
    ".mrg": "( (S (NP-SBJ (PRP I)) (VP (VBD left) (-NONE- *)) (. .)))\n",
    ".tex": r"\def\a{b}\begin{document}\section*{H\'e} %c"
    "\n"
    r"\a~\cite[p]{k} $x$ \url{a%b}"
    r"\begin{quote}\textcolor{r}{``q''}\\ \frac{a}{b} \verb|x|\end{quote}\end{document}",
    ".rtf": r"{\rtf1\ansicpg1252{\fonttbl{\f1\fcharset204 A;}}{\stylesheet{\s1 heading 1;}}"
    r"\s1 H\'e9\par{\f1\'e0\uc2\u-10179??\u-8704??}{\pict\bin2 }}}{\*\x y}\cell}",
    ".tei": "<TEI><p>a-<lb/>b<app><rdg>c</rdg><rdg/></app><w>d</w><pc join='left'>.</pc></p></TEI>",
    ".json": '{"messages": [{"from": "A", "text": ["a", {"type": "b", "text": "c"}]}]}',
}


def mutate_bytes(data, rng):
    data = bytearray(data)
    for _ in range(rng.randint(1, 3)):
        position, source_position = rng.randrange(len(data) + 1), rng.randrange(len(data) + 1)
        data[position : position + rng.choice((0, 1, 8))] = rng.choice(
            [*FRAGMENTS, b"", data[source_position:][:12]]
        )
    return bytes(data)


def check_reader(data, suffix):
    """Return whether the file was read, and assert that its text and blocks are well formed."""
    try:
        contents = read_contents(data, suffix)
    except QuillprintError:
        return False
    for part in [contents] if isinstance(contents, Prose) else contents.documents:
        assert "\r" not in part.text and unicodedata.is_normalized("NFC", part.text)
        part.text.encode()
        offsets = [
            0,
            *(offset for block in part.blocks for offset in (block.start, block.end)),
            len(part.text),
        ]
        assert offsets == sorted(offsets)
    return True


@pytest.mark.parametrize("suffix", TEXTS)
def test_corrupted_text_formats(suffix):
    rng, sample = random.Random(0), TEXTS[suffix].encode()
    assert check_reader(sample, suffix)
    assert sum(check_reader(mutate_bytes(sample, rng), suffix) for _ in range(MUTATION_COUNT))


@pytest.mark.parametrize("suffix", [".docx", ".epub", ".xlsx"])
def test_corrupted_archives_and_their_members(suffix, build_docx, build_epub, pack_zip):
    workbook, buffer = openpyxl.Workbook(), io.BytesIO()
    for row in (("author", "text"), ("A", "é"), (None, 7)):
        workbook.active.append(row)
    workbook.active.merge_cells("A2:A3")
    workbook.save(buffer)
    sample = {
        ".docx": build_docx("<w:p><w:r><w:t> é </w:t><w:br/></w:r><w:del/></w:p>"),
        ".epub": build_epub("<h1>a</h1>", "<p>é</p>"),
        ".xlsx": buffer.getvalue(),
    }[suffix]
    archive, rng = zipfile.ZipFile(io.BytesIO(sample)), random.Random(0)
    members = {name: archive.read(name) for name in archive.namelist() if "docProps" not in name}
    assert check_reader(pack_zip(members), suffix)
    for _ in range(MUTATION_COUNT):
        name = rng.choice(list(members))
        check_reader(mutate_bytes(pack_zip(members), rng), suffix)
        check_reader(pack_zip({**members, name: mutate_bytes(members[name], rng)}), suffix)


@pytest.mark.parametrize(
    ("name", "sample", "reader"),
    [
        ("table.txt", b'"A_a" "B_b"\n"the" 1.5 2e-3\n"\\"" 0 1\n', read_frequency_table),
        ("list.csv", b"Ann,C:\\texts\\a.txt,Title\n,rows.csv,\n", read_corpus),
    ],
    ids=["stylo", "JGAAP"],
)
def test_corrupted_files_of_other_programs(write_file, name, sample, reader):
    write_file("a.txt", "Some words.")
    write_file("rows.csv", "id,text\nan/id,More words.")
    rng = random.Random(0)
    assert reader(write_file(name, sample))
    for _ in range(MUTATION_COUNT):
        with suppress(QuillprintError):
            reader(write_file(name, mutate_bytes(sample, rng)))


def test_corrupted_pdf(build_pdf):
    rng, sample = (
        random.Random(0),
        build_pdf([[(50, 700, "A bro-"), (50, 688, "ken word."), (9, 9, "1")]]),
    )
    assert sum(check_reader(mutate_bytes(sample, rng), ".pdf") for _ in range(MUTATION_COUNT))


KEYS = st.sampled_from(
    ["messages", "chats", "list", "text", "from", "author", "name", "type", "content", "mentions"]
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
)


@given(st.lists(st.dictionaries(KEYS, VALUES), max_size=3))
def test_json_of_any_shape(messages):
    assert check_reader(json.dumps({"messages": messages}).encode(), ".json")
    check_reader(json.dumps(messages).encode(), ".json")


def test_plain_text_and_csv_load_no_other_formats_library(write_file, tmp_path):
    write_file("a.txt", "Some words.")
    write_file("b.csv", "text\nMore words.")
    program = (
        "import sys; from quillprint.corpus.sources import read_corpus; read_corpus(sys.argv[1]); "
        "print({'pypdfium2', 'python_calamine', 'markdown_it', 'numpy', 'chardet', 'pylatexenc', "
        "'arro3', 'lxml'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program, tmp_path]).strip() == b"set()"
