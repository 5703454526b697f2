"""Reader for LaTeX: the prose of the document body, parsed with pylatexenc."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from pylatexenc import latex2text, latexwalker, macrospec

from quillprint.corpus.decoding import decode_text
from quillprint.corpus.documents import BlockKind, UnreadableError
from quillprint.corpus.limits import MAX_LATEX_BYTES, MEGABYTE
from quillprint.corpus.readers.contents import Paragraph, Prose, join_paragraphs
from quillprint.runtime.input_encoding import requested_encoding

_EQUATIONS, _CODE, _REFERENCES = "equations.", "code.", "citations and cross-references."
_FLOATS, _FRONT_MATTER = "figures, tables and their captions.", "the preamble and title block."
_QUANTITIES, _GLOSSARY = "quantities and units.", "glossary terms and acronyms."
# Macros that are omitted with their arguments: the report, the argument signature and the names.
_OMITTED_MACROS = [
    (_REFERENCES, "*[[{", "cite citep citet citealp citealt citeauthor citeyear citeyearpar Cite"),
    (_REFERENCES, "*[[{", "Citet Citep parencite textcite Textcite autocite footcite supercite"),
    (_REFERENCES, "*[[{", "citeA citeNP shortcite fullcite footfullcite smartcite Parencite"),
    (_REFERENCES, "*{", "ref eqref pageref autoref cref Cref vref nameref"),
    ("footnotes.", "[{", "footnote footnotetext endnote marginpar sidenote thanks"),
    ("comments.", "[{", "todo"),
    ("the files that it includes, which are never opened.", "{", "input include subfile"),
    (_FRONT_MATTER, "[{", "title subtitle author date address affiliation email keywords"),
    (_FLOATS, "*[{", "includegraphics caption"),
    (_EQUATIONS, "{", "ensuremath"),
    ("", "*[{", "label index nocite vspace hspace bibliography bibliographystyle color"),
    ("", "*[{", "pagestyle thispagestyle pagenumbering selectlanguage usepackage linespread"),
    ("", "{{", "setlength addtolength setcounter addtocounter fontsize markboth"),
    ("", "{{{", "addcontentsline"),
    ("", "[{{", "rule"),
    ("", "*{[[{", "newcommand renewcommand providecommand"),
    ("", "[", "footnotemark printbibliography linebreak pagebreak"),
    ("", "", "maketitle today tableofcontents"),
]
_CUTS_BY_MACRO = {name: cut for cut, _, names in _OMITTED_MACROS for name in names.split()}
_HEADINGS = (
    "part",
    "chapter",
    "section",
    "subsection",
    "subsubsection",
    "paragraph",
    "subparagraph",
)
# Macros whose last argument is prose, with their signatures.
_WRAPPERS = {
    **dict.fromkeys(_HEADINGS, "*[{"),
    **dict.fromkeys(("href", "textcolor", "colorbox", "foreignlanguage"), "[{{"),
    **dict.fromkeys(("emph", "textit", "textbf", "textsc", "texttt", "textsf", "mbox"), "{"),
    **dict.fromkeys(("opening", "closing"), "{"),
    "hyperref": "[{",
    "enquote": "*{",
}
# Symbols that pylatexenc omits.
_SYMBOLS = {"LaTeX": "LaTeX", "TeX": "TeX", "S": "§", "P": "¶", "pounds": "£", "euro": "€"}
_MATH_ENVIRONMENTS = (
    "equation align alignat gather multline eqnarray flalign math displaymath IEEEeqnarray dmath"
)
_FLOAT_ENVIRONMENTS = (
    "figure table tabular tabularx longtable wrapfigure wraptable sidewaysfigure sidewaystable "
    "tikzpicture algorithm algorithmic"
)
_CUTS_BY_ENVIRONMENT = {
    **dict.fromkeys(_MATH_ENVIRONMENTS.split(), _EQUATIONS),
    **dict.fromkeys(_FLOAT_ENVIRONMENTS.split(), _FLOATS),
    **dict.fromkeys(("verbatim", "Verbatim", "lstlisting", "minted", "alltt"), _CODE),
    "thebibliography": "the bibliography.",
    "titlepage": _FRONT_MATTER,
    "comment": "comments.",
}
_QUOTATIONS = ("quote", "quotation", "verse", "displayquote")
# What is omitted before parsing, because it need not be well-formed LaTeX.
_UNPARSED = re.compile(
    r"(?P<comment>%.*(?:\n[ \t]*+(?!\n))?|\\iffalse\b(?s:.*?)(?:\\fi\b|\Z))"
    rf"|\\begin ?\{{(?P<name>{'|'.join(_CUTS_BY_ENVIRONMENT)})\*?\}}"
    r"(?s:.*?)(?:\\end ?\{(?P=name)\*?\}|\Z)"
    r"|\\(?:verb\*?|lstinline)(?P<delimiter>[^\w\s{\[]).{0,1000}?(?P=delimiter)"
    r"|(?P<primitive>\\[vh]skip ?-?[\d.]{1,9} ?[a-z]{2}"
    r"|\\def\\\w{1,40}(?:#\d){1,9}\{(?:[^{}]|\{[^{}]{0,200}\}){0,200}\})"
    r"|\\(?P<link>url|href)\{(?P<target>[^{}\n]{0,2000})\}|\\[\\%]"
)
_DEFINITION = re.compile(
    r"\\(?:(?:re)?newcommand\*?|providecommand|def)\{?\\(\w+)\}?\{((?:[^{}#]|\{[^{}#]{0,99}\}){0,99})\}"
)
# A macro that only opens or closes an environment. The other branches skip comments.
_ENVIRONMENT_ALIAS = re.compile(
    r"\\(?:(?:re)?newcommand\*?|providecommand|def) ?\{?\\(?P<name>[A-Za-z]+)\}? ?"
    r"\{\s*(?P<delimiter>\\(?:begin|end) ?\{[\w*]{1,40}\}|\\[\[\]()])\s*\}|\\[\\%]|%.*"
)
_CONTROL_SEQUENCE = re.compile(r"\\([A-Za-z]+|.)")
_INPUT_ENCODING = re.compile(rb"^[^%\n]*?\\usepackage ?\[(\w+)\] ?\{inputenc\}", flags=re.MULTILINE)
_CODECS_BY_INPUTENC = {
    **{name: name for name in ["latin2", "latin3", "latin4", "latin5", "latin9", "latin10"]},
    **{f"cp{number}": f"cp{number}" for number in (437, 850, 852, 866, 1250, 1251, 1252, 1257)},
    **dict.fromkeys(("latin1", "ansinew"), "windows-1252"),
    "applemac": "mac-roman",
}
# Documents often redefine these short names, so a call is omitted only if it has braced arguments.
_BRACED_ARGUMENT = r"\{(?:[^{}]|\{[^{}]{0,99}\}){0,200}\}"
_PACKAGE_CALLS = [
    (cut, re.compile(rf"\\(?:{names})\*?(?:\[[^\]]{{0,99}}\])?(?:{_BRACED_ARGUMENT}){{1,3}}"))
    for cut, names in (
        (_QUANTITIES, "si|unit|ang|(?:SI|qty|num)(?:range|list)?"),
        (_GLOSSARY, "(?:gls|Gls|GLS)(?:pl)?|acr(?:short|long|full)|[Aa]c[pslf]?"),
        (_FRONT_MATTER, "signature|cc|encl"),
    )
]
_MACRO_NAME = re.compile(r"\\([A-Za-z]+)")
_BLANK_LINE = re.compile(r"\n[ \t]*\n")
_OMISSION = "\0"  # marks omitted markup, so that no space is left before punctuation
_REPEATED_PERIOD = re.compile(r"\. ?\0[ \0]*\.(?!\.)")  # an omission after an abbreviation
_SPACED_OMISSION = re.compile(r"[ \0]{2,}([.,;:!?)])?")


@dataclass
class _Renderer:
    """Accumulates paragraphs. ``definitions`` has the text of macros without arguments."""

    cuts: list[str] = field(default_factory=list)
    definitions: dict[str, str] = field(default_factory=dict)
    paragraphs: list[Paragraph] = field(default_factory=list)
    parts: list[str] = field(default_factory=list)
    kind: BlockKind | None = None

    def remove_unparsed(self, match: re.Match[str]) -> str:
        if match["link"]:
            target = re.sub(r"(?<!\\)([%$#&_~])", r"\\\1", match["target"])
            return target if match["link"] == "url" else r"\href{}"
        if match["comment"]:
            self.cuts.append("comments.")
            return ""
        if match["name"] or match["delimiter"]:
            self.cuts.append(_CUTS_BY_ENVIRONMENT.get(match["name"], _CODE))
            return _OMISSION
        return " " if match["primitive"] else match[0]

    def render_nodes(self, nodes: Iterable[Any]) -> None:
        for node in nodes:
            match node:
                case latexwalker.LatexCharsNode():
                    first, *others = _BLANK_LINE.split(node.chars)
                    self.parts.append(first)
                    for text in others:
                        self.end_paragraph()
                        self.parts.append(text)
                case latexwalker.LatexGroupNode():
                    self.render_nodes(node.nodelist)
                case latexwalker.LatexMathNode():
                    self._omit(_EQUATIONS)
                case latexwalker.LatexEnvironmentNode():
                    if node.environmentname == "letter":
                        self.cuts.append("the recipient's address.")
                    is_quotation = node.environmentname in _QUOTATIONS
                    self._render_block(node.nodelist, "quotation" if is_quotation else None)
                case latexwalker.LatexMacroNode():
                    self._render_macro(node)
                case latexwalker.LatexSpecialsNode():
                    self.parts.append(_get_converter().node_to_text(node))

    def end_paragraph(self) -> None:
        text = " ".join("".join(self.parts).split())
        text = _REPEATED_PERIOD.sub(".", text)
        text = _SPACED_OMISSION.sub(lambda match: match[1] or match[0], text)
        text = " ".join(text.replace(_OMISSION, "").split()).replace("`", "'")
        self.paragraphs.append(Paragraph(text, self.kind))
        self.parts.clear()

    def _render_macro(self, node: Any) -> None:
        name, arguments = node.macroname, node.nodeargd.argnlist if node.nodeargd else []
        if name in _CUTS_BY_MACRO:
            self._omit(_CUTS_BY_MACRO[name])
        elif name in _HEADINGS:
            self._render_block(arguments[-1:], "heading")
        elif name in ("opening", "closing"):
            self._render_block(arguments[-1:], None)
        elif name in _WRAPPERS:
            self.parts.append("“" * (name == "enquote"))
            self.render_nodes(arguments[-1:])
            self.parts.append("”" * (name == "enquote"))
        elif name in ("par", "item"):
            self.end_paragraph()
        elif name in self.definitions:
            self.parts.append(self.definitions[name] + node.macro_post_space)
        elif name in _SYMBOLS:
            self.parts.append(_SYMBOLS[name])
        elif name in ("\\", "\n", "newline"):
            self.parts.append(" ")
        else:  # an accent or a symbol; an unknown macro gives nothing, and its arguments remain
            self.parts.append(_get_converter().node_to_text(node))

    def _render_block(self, nodes: Iterable[Any], kind: BlockKind | None) -> None:
        self.end_paragraph()
        outer_kind, self.kind = self.kind, self.kind or kind
        self.render_nodes(nodes)
        self.end_paragraph()
        self.kind = outer_kind

    def _omit(self, cut: str) -> None:
        self.parts.append(_OMISSION)
        self.cuts += [cut] if cut else []


def read_latex(data: bytes) -> Prose:
    if len(data) > MAX_LATEX_BYTES:
        raise UnreadableError(
            f"it is larger than the limit of {MAX_LATEX_BYTES // MEGABYTE} MB for LaTeX. "
            "Split it into parts."
        )
    renderer = _Renderer()
    source = _expand_environment_aliases(_decode_source(data))
    source = _UNPARSED.sub(renderer.remove_unparsed, source)
    for cut, pattern in _PACKAGE_CALLS:
        source, call_count = pattern.subn(_OMISSION, source)
        renderer.cuts += [cut] * call_count
    preamble, has_preamble, body = source.partition(r"\begin{document}")
    if has_preamble:
        renderer.cuts.append(_FRONT_MATTER)
    body = body.partition(r"\end{document}")[0] if has_preamble else preamble
    definitions = dict(_DEFINITION.findall(source))
    try:
        for name in definitions.keys() & _MACRO_NAME.findall(body):
            renderer.definitions[name] = _render_definition(definitions[name])
        renderer.render_nodes(_parse_nodes(_DEFINITION.sub("", body), is_tolerant=False))
    except latexwalker.LatexWalkerParseError as error:
        context = " ".join(error.s[max((error.pos or 0) - 30, 0) :][:60].split()) if error.s else ""
        raise UnreadableError(
            f'its braces, dollar signs or environments do not pair up, near "{context}". '
            "Correct that, or give the PDF."
        ) from error
    except RecursionError as error:
        raise UnreadableError("its LaTeX is nested too deeply. Give the PDF.") from error
    except (latexwalker.LatexWalkerError, LookupError, TypeError, ValueError) as error:
        # pylatexenc raises these for a macro that lacks its arguments.
        raise UnreadableError(
            "a command lacks an argument. Correct it, or give the PDF."
        ) from error
    renderer.end_paragraph()
    return join_paragraphs(renderer.paragraphs, renderer.cuts)


def _decode_source(data: bytes) -> str:
    """Decode ``data``. The ``inputenc`` declaration is the default of the ``encoding`` option."""
    declaration = _INPUT_ENCODING.search(data)
    codec = _CODECS_BY_INPUTENC.get(declaration[1].decode()) if declaration else None
    with requested_encoding.set(requested_encoding.get() or codec):
        return decode_text(data)


def _expand_environment_aliases(source: str) -> str:
    """Expand the macros that open or close an environment, in one pass without recursion."""
    matches = _ENVIRONMENT_ALIAS.finditer(source)
    aliases = {match["name"]: match["delimiter"] for match in matches if match["name"]}
    source = _ENVIRONMENT_ALIAS.sub(lambda match: "" if match["name"] else match[0], source)
    return _CONTROL_SEQUENCE.sub(lambda match: aliases.get(match[1], match[0]), source)


def _render_definition(definition: str) -> str:
    """Return the text of a macro. Other definitions are not expanded in it, so size is bounded."""
    renderer = _Renderer()
    renderer.render_nodes(_parse_nodes(definition, is_tolerant=True))
    return "".join(renderer.parts)


def _parse_nodes(source: str, *, is_tolerant: bool) -> Any:
    walker = latexwalker.LatexWalker(source, _get_context(), tolerant_parsing=is_tolerant)
    return walker.get_latex_nodes()[0]


@cache
def _get_context() -> Any:
    signatures = {name: args for _, args, names in _OMITTED_MACROS for name in names.split()}
    environments = dict.fromkeys(("multicols", "otherlanguage", "spacing"), "{")
    environments |= {"minipage": "[[[{", "letter": "[{"}
    context = latexwalker.get_default_latex_context_db()
    context.add_context_category(
        "prose",
        macros=[macrospec.MacroSpec(*entry) for entry in (signatures | _WRAPPERS).items()],
        environments=[macrospec.EnvironmentSpec(*entry) for entry in environments.items()],
        prepend=True,
    )
    return context


@cache
def _get_converter() -> Any:
    return latex2text.LatexNodes2Text(math_mode="remove")
