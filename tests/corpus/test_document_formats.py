"""ODT, RTF and LaTeX."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from quillprint import obfuscate
from quillprint.corpus.decoding import normalize_text
from quillprint.corpus.demo import load_address
from quillprint.corpus.readers.registry import read_contents
from quillprint.runtime.errors import InputError

NAMESPACES = " ".join(
    f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for prefix, name in {"o": "office", "t": "text", "s": "style", "d": "drawing"}.items()
)
ODT_STYLES = (
    '<o:automatic-styles><s:style s:name="P1" s:parent-style-name="Quotations"/>'
    '<s:style s:name="T1"><s:text-properties t:display="none"/></s:style></o:automatic-styles>'
)
ODT_BODY = """<t:tracked-changes><t:deletion><t:p>Deleted</t:p></t:deletion></t:tracked-changes>
<t:table-of-content><t:p>Rain 1</t:p></t:table-of-content><t:h>Rain</t:h>
<t:p>It fell<t:note><t:note-citation>1</t:note-citation><t:p>A note.</t:p></t:note>. <t:s/>On
 <t:span>us</t:span><o:annotation><t:p>Why?</t:p></o:annotation><t:tab/>all<t:line-break/>day<t:span
 t:style-name="T1">Secret</t:span>.<d:frame><t:p>A box</t:p></d:frame></t:p>
<t:p t:style-name="P1">So wet.</t:p><table><t:p>A cell</t:p></table>"""
RTF = r"""{\rtf1\ansi\ansicpg1252\deff0{\fonttbl{\f0\fcharset0 Times;}{\f1\fcharset204 Arial;}
{\f2\fcharset128 Mincho;}}{\stylesheet{\s1 heading 1;}{\s2 Quote;}}{\info{\author Jane Roe}}
{\header Page\par}\pard\s1 Rain\par
\pard The caf\'e9 {\deleted never }didn\rquote t{\v Secret} clo\-se{\footnote A note.\par}, see
 {\field{\*\fldinst HYPERLINK "http://example.org"}{\fldrslt this}}: \u8364\'803 \u-10179?\u-8704?
{\pict\bin3 }{\} {\f1\'e4\'e0} {\f2\'89\'4a} \{a\}.\par
\pard\s2 So wet.\par\pard\intbl A cell\cell\row}"""
LATEX = r"""\documentclass{article}
\newcommand{\tool}{\textsc{Rain}\xspace} \newenvironment{x}{\begin{center}}{\end{center}}
\title{A title}\author{Jane Roe}
\begin{document}\maketitle
\section*{Walls}\label{walls}
% A comment with an open { brace
Walls store \emph{far} more heat~\citep[p.~3]{doe}. About 40\% call % why?
\tool ``obvious''---na\"ive\footnote{In {May}.} or not, at \$5 \& up.
\begin{equation*} Q = m \end{equation*}
See \href{http://example.org/a%20b}{this} and \url{example.org/a_b}, where $x$ is \unknown{small}.

\begin{quote}So wet.\end{quote}
\begin{lstlisting}
if (a) { $
\end{lstlisting}
\begin{figure}\caption{A wall}\end{figure}\input{more}
\begin{itemize}\item One \item Two\vskip 1em \def\x#1{y#1} \pounds5\end{itemize}
\end{document} Leftovers"""


def build_flat_odt(body):
    content = f"{ODT_STYLES}<o:body><o:text>{body}</o:text></o:body>"
    return f"<o:document {NAMESPACES}>{content}</o:document>"


@pytest.mark.parametrize("suffix", [".odt", ".fodt"])
def test_odt_gives_the_body_text(read_document, pack_zip, suffix):
    content = build_flat_odt(ODT_BODY)
    data = pack_zip({"content.xml": content}) if suffix == ".odt" else content
    text, blocks, cuts = read_document(f"a{suffix}", data)
    assert text == "Rain\n\nIt fell.  On us\tall\nday.\n\nSo wet.\n\nA cell"
    assert blocks == [("heading", "Rain"), ("quotation", "So wet."), ("table", "A cell")]
    assert all(
        cut in cuts for cut in ("deletions", "contents", "footnotes", "comments", "hidden", "boxes")
    )


def test_an_odt_with_a_password_is_refused(read_document, pack_zip):
    members = {"content.xml": "x", "META-INF/manifest.xml": "<m><encryption-data/></m>"}
    with pytest.raises(InputError, match="password"):
        read_document("a.odt", pack_zip(members))


@pytest.mark.parametrize("name", ["a.rtf", "a.txt"])
def test_rtf_gives_the_body_text(read_document, name):
    text, blocks, cuts = read_document(name, RTF)
    assert text == "Rain\n\nThe café didn’t close, see this: €3 😀 да 雨 {a}.\n\nSo wet.\n\nA cell"
    assert blocks == [("heading", "Rain"), ("quotation", "So wet."), ("table", "A cell")]
    assert all(cut in cuts for cut in ("headers", "deletions", "hidden", "footnotes", "pictures"))


@given(st.lists(st.text(st.characters(exclude_categories=("C", "Z")), min_size=1), max_size=4))
def test_any_text_survives_rtf_escaping(paragraphs):
    def escape_text(text):
        units = memoryview(text.encode("utf-16-le")).cast("h")
        return "".join(rf"\u{unit}\'3f" if unit % 2 else rf"{{\uc0\u{unit} }}" for unit in units)

    source = r"{\rtf1 " + r"\par ".join(map(escape_text, paragraphs)) + "}"
    assert read_contents(source.encode(), ".rtf").text == normalize_text("\n\n".join(paragraphs))


@pytest.mark.parametrize("name", ["a.tex", "a.txt"])
def test_latex_gives_the_prose(read_document, name):
    text, blocks, cuts = read_document(name, LATEX)
    assert text.split("\n\n") == [
        "Walls",
        "Walls store far more heat. About 40% call Rain “obvious”—naïve or not, at $5 & up. "
        "See this and example.org/a_b, where is small.",
        "So wet.",
        "One",
        "Two £5",
    ]
    assert blocks == [("heading", "Walls"), ("quotation", "So wet.")]
    expected_cuts = (
        "preamble",
        "comments",
        "citations",
        "footnotes",
        "equations",
        "code",
        "figures",
        "includes",
    )
    assert all(cut in cuts for cut in expected_cuts)


@given(st.lists(st.text("abé%$&#_{}", min_size=1), min_size=1))
def test_any_words_survive_latex_escaping(words):
    escapes = str.maketrans(
        {character: f"\\{character}" for character in "%$&#_{}"} | {"é": r"\'{e}"}
    )
    source = " % a comment\n".join(rf"\emph{{{word.translate(escapes)}}}" for word in words)
    assert read_contents(source.encode(), ".tex").text == " ".join(words)


@pytest.mark.parametrize(
    ("name", "source", "cause"),
    [
        ("a.rtf", r"{\rtf1 Truncated", "not a whole"),
        ("a.rtf", r"{\rtf1" + "{" * 3000, "limit of 2,048"),
        ("a.rtf", "Plain words.", "not an RTF"),
        ("a.tex", "It costs $5, and the rest would be lost.", "do not pair up"),
        ("a.tex", "{" * 5000 + "}" * 5000, "nested too deeply"),
    ],
    ids=lambda value: value[:16],
)
def test_malformed_markup_is_refused_with_its_cause(read_document, name, source, cause):
    with pytest.raises(InputError, match=cause):
        read_document(name, source)


def test_an_unknown_format_gets_no_advice_to_rename_it(read_document):
    with pytest.raises(InputError, match="not a format that is read") as error:
        read_document("a.typ", "#set page(width: 9cm)")
    assert ".txt" not in str(error.value)


@pytest.mark.parametrize("suffix", [".fodt", ".rtf", ".tex", ".zip"])
def test_a_draft_in_these_formats_is_written_as_plain_text(write_file, pack_zip, tmp_path, suffix):
    text = "It is not far to the ferry."
    sources = {
        ".fodt": build_flat_odt(f"<t:p>{text}</t:p>"),
        ".rtf": rf"{{\rtf1 {text}}}",
        ".tex": rf"\emph{{{text}}}",
        ".zip": pack_zip({"a.txt": text}),
    }
    draft, output = write_file(f"a{suffix}", sources[suffix]), tmp_path / "out.txt"
    (result,) = obfuscate(
        draft, mine=load_address(2013, "Obama"), output=output, neural=False, check=False
    ).results
    assert (result.original, output.read_text()) == (text, result.text)
