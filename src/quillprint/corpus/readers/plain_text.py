"""Reader for plain text, which may be a Project Gutenberg edition, e-mail or a chat export."""

from quillprint.corpus.decoding import decode_text
from quillprint.corpus.readers.chats.mail import is_mail, read_mail
from quillprint.corpus.readers.chats.text_logs import read_chat_log
from quillprint.corpus.readers.contents import Prose, Records
from quillprint.corpus.readers.gutenberg import strip_boilerplate, strip_transcriber_markup


def read_plain_text(data: bytes) -> Prose | Records:
    if is_mail(data):
        return read_mail(data)
    text = decode_text(data)
    if chat := read_chat_log(text):
        return chat
    prose = strip_boilerplate(Prose(text))
    return strip_transcriber_markup(prose) if prose.cuts else prose
