"""Reader for Markdown, which is rendered to HTML and read as such."""

import re

from markdown_it import MarkdownIt

from quillprint.corpus.decoding import decode_text
from quillprint.corpus.readers.contents import Prose, join_paragraphs
from quillprint.corpus.readers.gutenberg import strip_boilerplate
from quillprint.corpus.readers.html import collect_html
from quillprint.corpus.readers.markup import ParagraphCollector

FRONT_MATTER = re.compile(
    r"\A\s*(---|\+\+\+)[ \t]*\n(?=[\w\"-]+ ?[:=])(?:.*\n)+?(?:\1|\.\.\.)[ \t]*$\n*", re.M
)
# Common extensions that the parser would take for prose.
_EXTENSIONS_BY_CUT = {
    "the front matter.": FRONT_MATTER,
    "footnotes and their marks.": re.compile(
        r"^\[\^[\w-]{1,40}\]:.*(?:\n(?!\[\^).+|\n\n {4}.+)*|(?<=[^\s`(\[])\[\^[\w-]{1,40}\]", re.M
    ),
}
_EXTENSION_START = re.compile(r"^\[\^[\w-]{1,40}\]:|\A\s*(?:---|\+\+\+)", re.M)


def get_markdown_parser() -> MarkdownIt:
    return MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])


def read_markdown(data: bytes) -> Prose:
    collector, source = ParagraphCollector(), decode_text(data)
    if _EXTENSION_START.search(source):
        for cut, pattern in _EXTENSIONS_BY_CUT.items():
            source, match_count = pattern.subn("", source)
            collector.cuts += [cut] if match_count else []
    collect_html(collector, get_markdown_parser().render(source))
    return strip_boilerplate(join_paragraphs(collector.paragraphs, collector.cuts))
