"""A rewriter that saves the language model's work, and replays what is already saved.

``NAME.replies.jsonl`` holds the model's replies, and ``NAME.candidates.jsonl`` those that passed
the fidelity checks. Delete the second file to apply changed checks to the saved replies.
"""

import json
from collections import deque

from quillprint.rewriting.steering.rewriter import SentenceRewrite, SteeredRewriter


def read_rows(path):
    return map(json.loads, path.read_text("utf-8").splitlines()) if path.exists() else ()


def append_row(path, row):
    with path.open("a", encoding="utf-8") as file:
        file.write(json.dumps(row) + "\n")


class RecordingModel:
    """A ``SentenceModel`` that runs ``model`` only for requests that are not saved in ``path``."""

    def __init__(self, model, path, is_offline):
        self.model, self.path, self.is_offline = model, path, is_offline
        self.saved = {tuple(row["key"]): row["replies"] for row in read_rows(path)}

    def generate_replies(self, prompt, style, queue):
        def get_key(request):
            return request.text, request.context, request.attempt, style.weight

        missing, stream = deque(), iter(())
        while True:
            requests = [queue.popleft() for _ in range(len(queue))]
            known = [item for item in requests if self.is_offline or get_key(item) in self.saved]
            missing.extendleft(item for item in reversed(requests) if item not in known)
            if known:
                yield [(item, self.saved.get(get_key(item), [])) for item in known]
            elif replies := next(stream, None):
                for request, texts in replies:
                    append_row(self.path, {"key": get_key(request), "replies": texts})
                yield replies
            elif missing:
                stream = self.model.generate_replies(prompt, style, missing)
            else:
                return


def make_recording_rewriter(directory, name, *, is_offline):
    """Return a subclass of ``SteeredRewriter``. If ``is_offline``, it never runs the model."""
    path = directory / f"{name}.candidates.jsonl"
    saved = {(row["id"], row["start"], row["end"], row["round"]): row for row in read_rows(path)}

    class RecordingRewriter(SteeredRewriter):
        def __init__(self, model, style):
            recorder = RecordingModel(model, directory / f"{name}.replies.jsonl", is_offline)
            super().__init__(recorder, style)

        def stream_rewrites(self, documents, spans, *, candidate_count=1, first_attempt=0):
            missing = []
            for index, span in spans:
                if row := saved.get((documents[index].draft.id, *span, first_attempt)):
                    candidates = tuple(row["candidates"][:candidate_count])
                    yield SentenceRewrite(index, *span, candidates, row["rejection_reason"])
                else:
                    missing.append((index, span))
            for rewrite in super().stream_rewrites(
                documents, missing, candidate_count=candidate_count, first_attempt=first_attempt
            ):
                document = documents[rewrite.document_index]
                original = document.text[rewrite.start : rewrite.end]
                if rewrite.candidates or not is_offline:
                    row = {"id": document.draft.id, "round": first_attempt, "original": original}
                    append_row(path, row | vars(rewrite))
                yield rewrite

    return RecordingRewriter
