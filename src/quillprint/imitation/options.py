"""The options of ``train_imitator`` and ``imitate``."""

from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from quillprint.corpus.options import Columns, Encoding, Metadata, Source
from quillprint.imitation.settings import (
    MAX_KEYWORDS,
    MAX_SENTENCES,
    MAX_WORDS,
    Authors,
    ModelName,
    resolve_model_name,
)
from quillprint.runtime.errors import OptionError
from quillprint.runtime.messages import OptionRef
from quillprint.runtime.option_models import Jobs, Option, Options
from quillprint.text.invisible import remove_invisible
lazy from quillprint.imitation.imitator import Imitator

type ImitationSource = Source | Imitator

_MAX_TOPIC_LENGTH, _MAX_TOPICAL_WORDS, _TOPICAL_TEXT_WORDS = 300, 5000, 25


def _parse_phrase(value: object) -> str:
    return remove_invisible(str(value))


def _parse_topic(value: object) -> str:
    topic = " ".join(_parse_phrase(value).split())
    if not 0 < len(topic) <= _MAX_TOPIC_LENGTH:
        raise OptionError(
            t"{OptionRef('about')} has {len(topic):,} characters. Give a topic of 1 to "
            t"{_MAX_TOPIC_LENGTH} characters."
        )
    return topic


def _parse_keywords(value: object) -> tuple[str, ...]:
    values = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    keywords = tuple(dict.fromkeys(map(_parse_phrase, values)))
    if len(keywords) > MAX_KEYWORDS:
        raise OptionError(
            t"{OptionRef('keyword')} has {len(keywords):,} values. Give {MAX_KEYWORDS} at most."
        )
    return keywords


@dataclass(frozen=True)
class TrainImitatorOptions(Options):
    """The options of ``train_imitator``."""

    source: Annotated[
        ImitationSource,
        Option("The texts to learn from, or a trained model.", role="input", metavar="SOURCE"),
    ]
    _: KW_ONLY
    author: Annotated[
        Authors | None,
        Option(
            "Whom to imitate. Give several names, with optional weights, for a blend.",
            default_text="everyone in the source",
            metavar="NAME[=WEIGHT]",
            cli_type=list[str],
        ),
    ] = None
    model: Annotated[
        ModelName | None,
        Option(
            "The generator: graft, markov, or Denil's content, structure or combined.",
            parse=resolve_model_name,
            default_text="graft; markov for chat, short texts and languages with no parser",
            metavar="M",
            label="Manner of writing",
        ),
    ] = None
    order: Annotated[
        int | None,
        Option(
            "Tokens of context. If no model is named, it selects markov.",
            minimum=0,
            default_text="2",
            metavar="N",
        ),
    ] = None
    language: Annotated[
        str | None, Option("The language of the texts.", default_text="detected", metavar="CODE")
    ] = None
    keep_private: Annotated[
        bool,
        Option(
            "Allow keys, passwords, account and phone numbers, addresses, links and mentions, "
            "in the text and as authors' names.",
            label="Keep private values",
        ),
    ] = False
    metadata: Metadata = None
    columns: Columns = None
    encoding: Encoding = None
    jobs: Jobs = None


@dataclass(frozen=True, kw_only=True)
class ImitateOptions(TrainImitatorOptions):
    """The options of ``imitate``."""

    n: Annotated[
        int | None,
        Option(
            "How many sentences or posts to write; with a number of words, how many paragraphs.",
            minimum=1,
            maximum=MAX_SENTENCES,
            default_text="10",
            flags=("-n",),
            metavar="N",
            label="Number of sentences or posts",
        ),
    ] = None
    words: Annotated[
        int | None,
        Option(
            "Write paragraphs, of this many words in all.",
            minimum=1,
            maximum=MAX_WORDS,
            metavar="N",
            label="Words, in paragraphs",
        ),
    ] = None
    max_chars: Annotated[
        int | None,
        Option(
            "The maximum length of each text, in characters.",
            minimum=1,
            metavar="N",
            label="Maximum characters in each",
        ),
    ] = None
    opening: Annotated[
        str | None,
        Option(
            "Begin with these words.", parse=_parse_phrase, metavar="PHRASE", label="Begin with"
        ),
    ] = None
    keyword: Annotated[
        Sequence[str] | None,
        Option(
            "A word or phrase that each text must contain. With several, it contains them all.",
            parse=_parse_keywords,
            metavar="WORD",
            label="Use the word",
        ),
    ] = None
    about: Annotated[
        str | None,
        Option(
            "Write connected text on this topic, with a language model (the extra `neural`).",
            parse=_parse_topic,
            metavar="TOPIC",
            label="Topic",
        ),
    ] = None
    language_model: Annotated[
        str | None,
        Option(
            "The instruction model that writes on a topic: a Hugging Face name or a directory.",
            default_text="SmolLM3-3B",
            metavar="MODEL",
        ),
    ] = None
    seed: Annotated[
        int | None,
        Option(
            "The same seed gives the same text.",
            role="execution",
            minimum=0,
            default_text="random, and recorded in the signature",
            metavar="N",
        ),
    ] = None
    copy_guard: Annotated[
        bool,
        Option("Reject text copied from the source. The published experiments do not.", flags=()),
    ] = True

    def check_combination(self) -> None:
        if self.language_model and not self.about:
            raise OptionError(
                t"{OptionRef('language_model')} needs a topic. Add {OptionRef('about')}."
            )
        if self.about and (self.keyword or self.model or self.order is not None):
            raise OptionError(
                t"{OptionRef('about')} writes with a language model, so {OptionRef('keyword')}, "
                t"{OptionRef('model')} and {OptionRef('order')} do not apply. Leave them out, and "
                t"put any keyword in the topic."
            )
        if self.about and (self.n or 1) * (self.words or _TOPICAL_TEXT_WORDS) > _MAX_TOPICAL_WORDS:
            raise OptionError(
                t"{OptionRef('about')} writes {_MAX_TOPICAL_WORDS:,} words or "
                t"{_MAX_TOPICAL_WORDS // _TOPICAL_TEXT_WORDS} texts at most in one run. Lower "
                t"{OptionRef('n')} or {OptionRef('words')}."
            )
        if self.n and self.words and (self.max_chars or self.n * self.words > MAX_WORDS):
            raise OptionError(
                t"{OptionRef('n')} with {OptionRef('words')} gives paragraphs of a fixed length, "
                t"so it allows neither {OptionRef('max_chars')} nor more than {MAX_WORDS:,} words "
                t"in all. Leave one of them out."
            )
