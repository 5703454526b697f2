"""The most recently trained attributors, so that a second questioned text needs no training."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

from quillprint.attribution.attribute import train_attributor
from quillprint.attribution.attributor import Attributor
from quillprint.imitation.privacy.senders import alias_corpus
from quillprint.web.inputs.corpora import UploadedCorpus


@lru_cache(maxsize=2)
def train_cached_attributor(known: UploadedCorpus, **options: Any) -> Attributor:
    return train_attributor(known.corpus, **options)


@lru_cache(maxsize=2)
def apply_aliases(source: UploadedCorpus, aliases: tuple[tuple[str, str], ...]) -> UploadedCorpus:
    """Return ``source`` with aliased authors. Cached, as attributors are cached by identity."""
    return replace(source, corpus=alias_corpus(source.corpus, dict(aliases))) if aliases else source
