"""The form values that choose among a corpus's authors, by their display names.

They are ``author`` for a single author, and ``include:NAME`` and ``weight:NAME`` for a blend.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping

from quillprint.corpus.documents import Document
from quillprint.web.errors import RequestError
from quillprint.web.inputs.corpora import UploadedCorpus

_MAX_WEIGHT = 100
_VALID_WEIGHTS = {str(weight): weight for weight in range(1, _MAX_WEIGHT + 1)}


def parse_author(form: Mapping[str, str], upload: UploadedCorpus) -> str | None:
    """Return the chosen author, or ``None`` if none is chosen."""
    if not (display_name := form.get("author")):
        return None
    if not (author := upload.index_authors().get(display_name)):
        raise RequestError("Choose one from the list.", "author")
    return author


def parse_author_weights(form: Mapping[str, str], upload: UploadedCorpus) -> dict[str, int]:
    """Return the weight of each ticked author."""
    weights = {}
    for display_name, author in upload.index_authors().items():
        if f"include:{display_name}" in form:
            field_name = f"weight:{display_name}"
            text = form.get(field_name, "").strip() or "1"
            if text not in _VALID_WEIGHTS:
                raise RequestError(f"Give a whole number from 1 to {_MAX_WEIGHT}.", field_name)
            weights[author] = _VALID_WEIGHTS[text]
    return weights


def rename_choices(
    form: Mapping[str, str], old: UploadedCorpus | None, new: UploadedCorpus | None
) -> dict[str, str]:
    """Return ``form`` with its choices among the authors of ``old`` translated to ``new``."""
    if not old or not new or old is new:
        return dict(form)
    names = _match_authors(old, new)
    renamed = {key: form[key] for key in form if not key.startswith(("include:", "weight:"))}
    if "author" in form:
        renamed["author"] = names.get(form["author"], "")
    for old_name, new_name in names.items():
        if f"include:{old_name}" in form:
            renamed[f"include:{new_name}"] = "on"
            renamed[f"weight:{new_name}"] = form.get(f"weight:{old_name}", "1")
    return renamed


def _match_authors(old: UploadedCorpus, new: UploadedCorpus) -> dict[str, str]:
    """Map display names. An author who kept no text maps to the one who got most of them."""

    def get_key(document: Document) -> tuple[str, str]:
        return document.id.rpartition("/")[2], document.text  # an id may gain a directory

    new_authors = {get_key(document): document.author for document in new.corpus.documents}
    successors: dict[str, Counter[str]] = defaultdict(Counter)
    for document in old.corpus.documents:
        if document.author and (new_author := new_authors.get(get_key(document))):
            successors[document.author][new_author] += 1
    return {
        old.get_display_name(author): new.get_display_name(
            author if author in counts else counts.most_common(1)[0][0]
        )
        for author, counts in successors.items()
    }
