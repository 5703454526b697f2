"""Rejection of HTML chat exports, in which every sender's words would count as one text."""

from quillprint.corpus.documents import UnreadableError

_MARKERS_BY_APPLICATION = {
    "Telegram": (b'class="page_wrap"', b'class="message default'),
    "Discord": (b'class="chatlog"', b"chatlog__message"),
    "Messenger or Instagram": (b"_a6-g", b"_a6-p"),
}


def check_not_chat_export(html: bytes) -> None:
    for application, markers in _MARKERS_BY_APPLICATION.items():
        if all(marker in html for marker in markers):
            raise UnreadableError(
                f"it is an HTML export from {application}. Export the chat again, as JSON."
            )
