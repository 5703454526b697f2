"""Training: select the authors and the generator, redact the texts, and build an imitator."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from quillprint.corpus.authors import has_incidental_labels
from quillprint.corpus.documents import Corpus, Document
from quillprint.imitation.blends import resolve_blend
from quillprint.imitation.imitator import Imitator
from quillprint.imitation.model_selection import find_markov_reason
from quillprint.imitation.options import TrainImitatorOptions
from quillprint.imitation.privacy.identifiers import PrivateKind, PrivateSpan
from quillprint.imitation.privacy.redaction import find_private_spans, format_counts, remove_spans
from quillprint.imitation.privacy.senders import alias_corpus, assign_aliases, format_alias_notices
from quillprint.imitation.settings import DEFAULT_ORDER, GRAFT, MARKOV, MAX_ORDER, PARSED_MODELS
from quillprint.imitation.training_corpus.annotated import build_annotated_corpus
from quillprint.imitation.training_corpus.batches import InputText, process_texts
from quillprint.imitation.training_corpus.corpus import TrainingCorpus
from quillprint.imitation.training_corpus.emoticons import decode_emoticons, encode_emoticons
from quillprint.imitation.training_corpus.variants import list_variant_inputs
from quillprint.runtime.errors import DownloadError, InputError
from quillprint.runtime.messages import Notice, OptionRef
from quillprint.text.annotation import annotate
from quillprint.text.languages import guess_language
from quillprint.text.syntax.pipelines import normalize_language_code

# The copy guard can confirm a guess, so it never covers values that are short enough to enumerate.
_GUARDED_KINDS = PrivateKind.MENTION, PrivateKind.LINK
_MAX_POST_LENGTH = 300  # characters; a document this short is a post, even outside a chat


def train_on_corpus(corpus: Corpus, options: TrainImitatorOptions) -> Imitator:
    """Train on the selected authors of ``corpus``. The copy guard covers all of its authors."""
    fingerprint = corpus.compute_fingerprint(itemized=False)
    aliases: dict[str, str] = {}
    if not options.keep_private:
        authors = (document.author or "" for document in corpus.documents)
        aliases = assign_aliases(authors, is_chat=any(map(_is_chat, corpus.documents)))
        corpus = alias_corpus(corpus, aliases)
    documents = corpus.documents
    author_names = tuple(sorted({document.author or "" for document in documents}))
    blend = None if options.author is None else resolve_blend(options.author, author_names, aliases)
    is_selected = [blend is None or document.author in blend for document in documents]
    is_post = [_is_chat(item) or len(item.text) <= _MAX_POST_LENGTH for item in documents]
    spans = {} if options.keep_private else find_private_spans(corpus.texts, is_post)
    # An unchanged text stays the same object, since one that was read from trees carries them.
    redacted_texts = [
        remove_spans(text, spans[index]) if index in spans else text
        for index, text in enumerate(corpus.texts)
    ]
    texts, emoticons = encode_emoticons(redacted_texts)
    notices = [*corpus.notices, *format_alias_notices(aliases)]
    if counts := format_counts(
        span for index in spans if is_selected[index] for span in spans[index]
    ):
        remedy = t"To keep them, set {OptionRef('keep_private')}."
        message = t"Private values were removed before training: {counts}. {remedy}"
        notices.append(Notice("private_values_removed", message))
    inputs = [
        InputText(text, index if is_selected[index] else None, _is_chat(documents[index]))
        for index, text in enumerate(texts)
    ]
    inputs += list_variant_inputs(redacted_texts, texts)
    inputs += list_variant_inputs(_restore_guarded_kinds(documents, spans), redacted_texts)
    guard, training_corpus = process_texts(inputs)
    if training_corpus is None or not training_corpus.has_words():
        raise InputError(f"There are no words to learn from in {corpus.name}. Give some text.")
    model = options.model or (None if options.order is None else MARKOV)
    if model != MARKOV:
        language = options.language or guess_language(list(compress(texts, is_selected)))
        is_chat = list(map(_is_chat, documents))
        reason = None if model else find_markov_reason(training_corpus, language, is_chat)
        language = language or "en"
        try:
            if not reason:
                training_corpus = _annotate_texts(texts, is_selected, model or GRAFT, language)
        except DownloadError as error:
            # Some channels lack some pipelines, and the user did not request this generator.
            if model or normalize_language_code(language) == "en":
                remedy = t"{OptionRef('model', MARKOV)} needs no download."
                raise DownloadError(t"{error} {remedy}") from error
            reason = f"{error} Until then there is no parser"
        if reason:
            model = MARKOV
            notices.append(Notice("markov_fallback", t"{reason}, so the Markov model is used."))
    lexicon = decode_emoticons(training_corpus.lexicon, emoticons)
    index_by_name = {name: index for index, name in enumerate(author_names)}
    return Imitator(
        model=model or GRAFT,
        order=DEFAULT_ORDER if options.order is None else min(options.order, MAX_ORDER),
        corpus=replace(training_corpus, lexicon=lexicon),
        guard=guard,
        author_names=author_names,
        author_indices=np.array(
            [index_by_name[document.author or ""] for document in documents], dtype=np.int32
        ),
        blend=blend,
        keep_private=options.keep_private,
        source=fingerprint | {"name": corpus.name},
        has_incidental_labels=has_incidental_labels(corpus),
        aliases=aliases,
        notices=tuple(notices),
    )


def _annotate_texts(
    texts: list[str], is_selected: list[bool], model: str, language: str
) -> TrainingCorpus:
    annotation = annotate(
        list(compress(texts, is_selected)), language=language, parse=model in PARSED_MODELS
    )
    return build_annotated_corpus(annotation, np.flatnonzero(is_selected).astype(np.int32))


def _restore_guarded_kinds(
    documents: Sequence[Document], spans: Mapping[int, list[PrivateSpan]]
) -> list[str]:
    """Return the texts of ``documents`` without ``spans``, except those of ``_GUARDED_KINDS``."""
    texts = [document.text for document in documents]
    for index, text_spans in spans.items():
        unguarded_spans = (span for span in text_spans if span.kind not in _GUARDED_KINDS)
        texts[index] = remove_spans(texts[index], unguarded_spans)
    return texts


def _is_chat(document: Document) -> bool:
    return document.metadata.get("genre") == "chat"
