"""``Writer``: a model of one writer's earlier texts, built once and used for many drafts."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

from quillprint.attribution.author_ranks import AuthorRank, AuthorRanker
from quillprint.corpus.documents import Corpus, get_original_text
from quillprint.corpus.options import Source
from quillprint.corpus.sources import read_corpus
from quillprint.features.background import load_background_profile
from quillprint.features.ngram_totals import NgramProfile, build_ngram_profile
from quillprint.obfuscation.edits import REASON_WORDING
from quillprint.obfuscation.result import Rewrite
from quillprint.obfuscation.style_markers import (
    MarkerIndex,
    StyleMarker,
    count_remaining_markers,
    select_top_markers,
)
from quillprint.obfuscation.subject import SubjectOverlap, measure_subject
from quillprint.rewriting.details import find_details
from quillprint.rewriting.drafts import Draft
from quillprint.rewriting.goals import StyleGoal
from quillprint.rewriting.objectives import NgramObjective
from quillprint.rewriting.reference_texts import check_word_count, exclude_copies
from quillprint.runtime.messages import Notice
from quillprint.runtime.progress import track_progress
from quillprint.text.tokens import split_text_batches

_MIN_TARGET_WORDS, _MAX_INDIVIDUAL_TARGETS = 5000, 20
_MIN_WORDS_WITHOUT_BACKGROUND = 20_000
_BATCH_CHARACTERS = 200_000


class Writer:
    """The writer's style, contrasted with other writers or with ordinary prose.

    Args:
        mine: The writer's earlier texts.
        others: Texts by other likely writers. Copies of the writer's texts are left out.
        drafts: Drafts to leave out of ``mine`` and ``others``, if they occur there.
        seed: The seed of the attributors.
    """

    def __init__(
        self,
        mine: Source,
        others: Source | None = None,
        *,
        drafts: Sequence[Draft] = (),
        seed: int = 0,
    ) -> None:
        writer_corpus = read_corpus(mine)
        other_corpus = None if others is None else read_corpus(others)
        self.fingerprints = {"mine": writer_corpus.compute_fingerprint()} | (
            {"others": other_corpus.compute_fingerprint()} if other_corpus else {}
        )
        draft_texts = [draft.text for draft in drafts]
        writer_corpus, self.notices = exclude_copies(
            writer_corpus, draft_texts, "your earlier texts", "it is the draft itself"
        )
        if other_corpus:
            own_texts = [*draft_texts, *writer_corpus.texts]
            other_corpus, notices = exclude_copies(
                other_corpus, own_texts, "the others' texts", "it is yours"
            )
            self.notices += notices
        usage = build_ngram_profile(writer_corpus.texts)
        self.notices += check_word_count(usage.word_count, "your earlier texts")
        targets = self._build_targets(other_corpus)
        self.goal = StyleGoal(NgramObjective(usage, targets), REASON_WORDING)
        self.marker_index = MarkerIndex(
            [get_original_text(text) for text in writer_corpus.texts], usage, targets
        )
        self._ranker = AuthorRanker(writer_corpus, other_corpus, seed)

    def tells(self, text: str) -> tuple[StyleMarker, ...]:
        """Return the features that identify the writer, highest weight first.

        Args:
            text: The text to examine.
        """
        return select_top_markers(self.marker_index.find_markers([text])[0])

    def standings(self, text: str) -> tuple[AuthorRank, ...]:
        """Return the writer's rank under each attributor. The first call trains them.

        Args:
            text: The text to attribute.
        """
        return self._ranker.rank_author([text])[0]

    def measure_subject(self, text: str) -> SubjectOverlap:
        """Return the subject words that a text shares with the writer's earlier texts.

        Args:
            text: The text to examine.
        """
        return measure_subject(text, self.marker_index)

    def add_reports(self, rewrites: Sequence[Rewrite]) -> tuple[Rewrite, ...]:
        """Return rewrites with their author ranks, style markers, subject and details.

        Args:
            rewrites: Texts before and after their edits.
        """
        ranges = split_text_batches([rewrite.original for rewrite in rewrites], _BATCH_CHARACTERS)
        batches = (rewrites[start:stop] for start, stop in ranges)
        tracked_batches = track_progress(batches, "Checking", len(ranges))
        return tuple(chain.from_iterable(map(self._add_reports, tracked_batches)))

    def _add_reports(self, rewrites: Sequence[Rewrite]) -> Iterator[Rewrite]:
        texts = [text for rewrite in rewrites for text in (rewrite.original, rewrite.text)]
        analyses = zip(
            self._ranker.rank_author(texts), self.marker_index.find_markers(texts), strict=True
        )
        for rewrite in rewrites:
            (before, markers), (after, remaining) = next(analyses), next(analyses)
            top_markers = select_top_markers(markers)
            yield replace(
                rewrite,
                tells=top_markers,
                tells_left=count_remaining_markers(top_markers, remaining),
                remaining=select_top_markers(remaining),
                details=find_details(rewrite.text),
                before=before,
                after=after,
                subject=self.measure_subject(rewrite.text),
            )

    def _build_targets(self, others: Corpus | None) -> tuple[NgramProfile, ...]:
        """Return a usage for each other writer with enough text, and one for the rest pooled."""
        if others is None:
            return (load_background_profile(),)
        by_author: dict[str | None, list[str]] = defaultdict(list)
        for document in others.documents:
            by_author[document.author].append(document.text)
        word_counts = {
            name: sum(len(text.split()) for text in texts) for name, texts in by_author.items()
        }
        largest = sorted(word_counts, key=lambda name: -word_counts[name])[:_MAX_INDIVIDUAL_TARGETS]
        large_names = [name for name in largest if word_counts[name] >= _MIN_TARGET_WORDS]
        targets = [build_ngram_profile(by_author.pop(name)) for name in large_names]
        pooled_word_count = sum(word_counts[name] for name in by_author)
        if by_author and (not targets or pooled_word_count >= _MIN_TARGET_WORDS):
            targets.append(build_ngram_profile(list(chain.from_iterable(by_author.values()))))
        if sum(word_counts.values()) < _MIN_WORDS_WITHOUT_BACKGROUND:
            message = "The others' texts are short, so you were also compared with ordinary prose."
            self.notices.append(Notice("few_other_words", message))
            targets.append(load_background_profile())
        return tuple(targets)
