"""Time the chat and e-mail readers on generated exports, at a usual size and ten times that.

python benchmarks/chats.py
"""

import json
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from quillprint.corpus.sources import read_corpus

TEXT = "Could we have the hall on the ninth instead? The café will be shut, so bring a kettle."
REPLY = f"{TEXT}\n\nOn Mon, 4 Mar 2024 at 10:00, Bo <bo@example.org> wrote:\n" + f"> {TEXT}\n" * 20
HTML_REPLY = f"<div>{TEXT}</div><blockquote>{f'<div>{TEXT}</div>' * 20}</blockquote>"


def build_mbox(count: int, subtype: str, body: str) -> str:
    return "".join(
        f"From ann Mon Mar  4 10:00:00 2024\nFrom: Ann {index % 50} <{index % 50}@example.org>\n"
        f"Date: Mon, 4 Mar 2024 10:00:00 +0000\nMessage-ID: <{index}@example.org>\n"
        f"Content-Type: text/{subtype}; charset=utf-8\n\n{body}\n"
        for index in range(count)
    )


def build_json(count: int, **fields: object) -> str:
    return json.dumps({"messages": [fields] * count})


def build_reddit_dump(count: int) -> str:
    bodies = [TEXT] * 9 + [f"&gt; {TEXT}\n\n{TEXT}"]
    row = {"author": "ann", "subreddit": "halls", "created_utc": 1}
    return "\n".join(json.dumps(row | {"body": bodies[index % 10]}) for index in range(count))


# By file name: the usual message count, and the function that builds the file.
EXPORTS: dict[str, tuple[int, Callable[[int], str]]] = {
    "plain.mbox": (2000, lambda count: build_mbox(count, "plain", REPLY)),
    "html.mbox": (2000, lambda count: build_mbox(count, "html", HTML_REPLY)),
    "slack.json": (
        10_000,
        lambda count: build_json(count, type="message", ts="1", user="U1", text=TEXT),
    ),
    "messenger.json": (
        10_000,
        lambda count: build_json(count, sender_name="Ann", timestamp_ms=1, content=TEXT),
    ),
    "telegram.json": (10_000, lambda count: build_json(count, from_id="user1", text=TEXT)),
    "reddit.jsonl": (10_000, build_reddit_dump),
    "whatsapp.txt": (10_000, lambda count: f"3/9/24, 8:05 PM - Ann: {TEXT}\n" * count),
}


def main() -> None:
    with tempfile.TemporaryDirectory() as directory:
        for name, (usual_count, build_export) in EXPORTS.items():
            for count in (usual_count, 10 * usual_count):
                path = Path(directory, name)
                path.write_text(build_export(count), "utf-8")
                start = time.process_time()
                document_count = len(read_corpus(path).documents)
                print(f"{name}: {document_count:,} messages, {time.process_time() - start:.2f} s")


if __name__ == "__main__":
    main()
