"""Reader for bracketed parse trees, from a treebank or another parser."""

from quillprint.corpus.decoding import decode_text
from quillprint.corpus.documents import UnreadableError
from quillprint.corpus.readers.contents import Prose
from quillprint.runtime.errors import InputError
from quillprint.text.brackets import read_brackets


def read_treebank(data: bytes) -> Prose:
    """Return the sentences of the trees, as a string that keeps the trees for ``annotate``."""
    try:
        return Prose(read_brackets(decode_text(data)))
    except InputError as error:
        raise UnreadableError(str(error)) from error
