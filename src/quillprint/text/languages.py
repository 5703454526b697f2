"""Language identification from the script and the function words of a sample of the texts."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from quillprint.text.invisible import remove_invisible

ENGLISH_FUNCTION_WORDS = """
a an the this that these those such some any no every each either neither both all another other
others much many more most few fewer less least little several enough own same certain various
i me my mine myself we us our ours ourselves you your yours yourself yourselves he him his himself
she her hers herself it its itself they them their theirs themselves one ones oneself thou thee thy
thine ye who whom whose which what whoever whatever whichever someone somebody something anyone
anybody anything everyone everybody everything nobody nothing none
be am is are was were been being have has had having hath do does did doing done doth can cannot
could may might must shall should will would ought need let get gets got getting seem seems seemed
not never nor and or but yet so for because since as although though while whilst whereas if unless
whether than until till when whenever where wherever why how however lest once
about above according across after against along amid amidst among amongst around at before behind
below beneath beside besides between beyond by concerning despite down due during except from in
including inside into like near of off on onto out outside over past per regarding round through
throughout to toward towards under unlike unto up upon versus via with within without
again ago ahead almost alone already also altogether always anyway anywhere apart aside away back
else elsewhere even ever everywhere far forth further furthermore hence here hereafter hereby herein
hitherto indeed instead just later likewise maybe meanwhile moreover nevertheless next nonetheless
now nowhere often only otherwise perhaps quite rather seldom somehow sometimes somewhat somewhere
soon still then thence there thereafter thereby therefore therein thereof thereupon thus together
too very well whence whereby wherein whereupon afterward afterwards first second last etc oh ah yes
accordingly actually additionally apparently barely basically certainly clearly completely
consequently currently definitely directly entirely equally especially essentially eventually
evidently exactly extremely fairly finally frequently fully generally greatly hardly highly
immediately largely likely mainly merely mostly namely nearly necessarily obviously overall
particularly possibly presently previously primarily probably really recently relatively scarcely
similarly simply slightly specifically suddenly surely totally truly typically ultimately usually
i'm i've i'd i'll we're we've we'd we'll you're you've you'd you'll he's he'd he'll she's she'd
she'll it's it'll they're they've they'd they'll that's there's here's what's who's let's isn't
aren't wasn't weren't don't doesn't didn't haven't hasn't hadn't can't couldn't won't wouldn't
shouldn't mustn't ain't
"""
_OTHER_FUNCTION_WORDS = {
    "de": "der die und das ist nicht ich sie mit den zu ein eine auf sich dem auch es von war",
    "nl": "de het een en van ik niet dat zijn op te met hij voor maar ook aan naar er is",
    "fr": "le la les de et un une des est que qui dans pour pas il elle du je au vous en ne",
    "es": "el la los las de y que en un una por con no se su para es del al lo como pero",
    "pt": "o os de e que em um uma não com para se da do por mais ao ele ela é na",
    "it": "il la di e che un una non per con si del della è le gli ma come più nel sono",
    "ca": "el la els les de i que un una amb per no és del als va però com més",
    "ro": "și de în la cu nu că pe un o este să din care mai pentru se ce",
    "sv": "och att det som en på är av för med till den inte jag har om ett han hon var",
    "da": "og at det som en på er af for med til den ikke jeg har om et han hun var mig hvad",
    "nb": "og å det som en på er av for med til den ikke jeg har om et han hun var meg hva",
    "fi": "ja on ei että se hän oli mutta kun niin kuin ole myös joka ovat minä sen",
    "pl": "i w nie na się z że do jest jak ale co po tak od za przez",
    "cs": "a se na je že v to s z do ale jak by jsem tak pro byl",
    "hr": "i je u se na da su za od ne sa što kao ali bi iz",
    "hu": "a az és hogy nem is egy meg de volt van csak már még",
    "tr": "ve bir bu da de için ile çok ne gibi daha ama ben değil",
    "id": "yang dan di itu dengan untuk tidak ini dari dalam akan pada saya ke",
    "la": "et in est non ad ut cum quod sed qui quae ex ab esse atque enim",
    "ru": "и в не на что я с он как это но она по к все так его был",
    "uk": "і в не на що я з він як це але вона до та й у його був",
    "bg": "и в не на да се е от че за с са ще това като той",
}
_LANGUAGE_BY_SCRIPT = {
    "GREEK": "el",
    "CJK": "zh",
    "HIRAGANA": "ja",
    "KATAKANA": "ja",
    "HANGUL": "ko",
    "ARABIC": "ar",
    "HEBREW": "he",
    "DEVANAGARI": "hi",
    "THAI": "th",
}
_ENGLISH_WORDS = frozenset(ENGLISH_FUNCTION_WORDS.split())
# These are frequent in other languages too, so alone they are no evidence of English.
_AMBIGUOUS_ENGLISH_WORDS = frozenset({"a", "in", "so", "on", "was", "an", "am", "me"})
_WORDS_BY_LANGUAGE = {code: frozenset(text.split()) for code, text in _OTHER_FUNCTION_WORDS.items()}
_WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)?")

_MAX_SAMPLE_LENGTH = 20_000  # characters
_MAX_SAMPLED_TEXTS = 200
_MIN_EXCERPT_COUNT = 20
# The English list covers about half of English prose, and under a fifth of any other language.
_MIN_ENGLISH_FRACTION = 0.3
_MIN_UNAMBIGUOUS_ENGLISH_FRACTION = 0.12  # a single sentence may have few function words
_MIN_OTHER_FRACTION = 0.1  # each other list covers a quarter or more of its language's prose
_MIN_RELIABLE_WORD_COUNT = 8
_COMMON_WORD_COUNT, _MIN_UNIDENTIFIED_WORD_COUNT = 30, 40
# In another language, a writer's commonest words have under this fraction of their usual rate.
MAX_FOREIGN_RATE_RATIO = 0.6


def guess_language(texts: Sequence[str]) -> str | None:
    """Return the ISO 639-1 code of the language of most of ``texts``, or ``None`` if unclear."""
    return _identify_language(count_sample_words(texts))


def is_english(texts: str | Sequence[str]) -> bool:
    """Return whether a text, or most of ``texts``, can be processed as English.

    A few ASCII words with no evidence of any language, such as a heading, count as English.
    """
    word_counts = count_sample_words([texts] if isinstance(texts, str) else texts)
    if language := _identify_language(word_counts):
        return language == "en"
    total = word_counts.total()
    if total >= _MIN_RELIABLE_WORD_COUNT:
        return False
    return 2 * sum(word.isascii() for word in word_counts.elements()) >= total


def differs_in_language(text: str, reference_counts: Counter[str]) -> bool:
    """Return whether ``text`` is in another language than the words of ``reference_counts``.

    Identification alone confuses related and unlisted languages, so ``text`` must also lack the
    reference's commonest words. In ``reference_counts``, the key "" stands for any unlisted word.
    """
    counts = count_sample_words([text])
    common_words = [word for word, _ in reference_counts.most_common(_COMMON_WORD_COUNT) if word]
    rate, reference_rate = (
        sum(counter[word] for word in common_words) / max(counter.total(), 1)
        for counter in (counts, reference_counts)
    )
    if rate >= MAX_FOREIGN_RATE_RATIO * reference_rate:
        return False
    language = _identify_language(counts)
    min_words = _MIN_RELIABLE_WORD_COUNT if language else _MIN_UNIDENTIFIED_WORD_COUNT
    return counts.total() >= min_words and language != _identify_language(reference_counts)


def count_sample_words(texts: Sequence[str]) -> Counter[str]:
    """Count the lowercased words in evenly spaced excerpts of evenly spaced ``texts``."""
    texts = texts[:: len(texts) // _MAX_SAMPLED_TEXTS + 1]
    excerpts: list[str] = []
    for text in texts:
        max_length = _MAX_SAMPLE_LENGTH // len(texts)
        if len(text) <= max_length:
            excerpts.append(text)
            continue
        excerpt_count = max(_MIN_EXCERPT_COUNT // len(texts), 1)
        length, stride = max_length // excerpt_count, len(text) // excerpt_count
        starts = range((stride - length) // 2, stride * excerpt_count, stride)
        excerpts += [text[start : start + length] for start in starts]
    return Counter(_WORD.findall(remove_invisible(" ".join(excerpts)).lower().replace("’", "'")))


def _identify_language(word_counts: Counter[str]) -> str | None:
    if not word_counts:
        return None
    is_ascii = all(map(str.isascii, word_counts))
    if not is_ascii:
        scripts: Counter[str] = Counter()
        for letter, count in Counter("".join(word_counts.elements())).items():
            scripts[unicodedata.name(letter, "?").split()[0]] += count
        script = scripts.most_common(1)[0][0]
        if script not in ("LATIN", "CYRILLIC"):
            is_japanese = scripts["HIRAGANA"] * 10 > scripts[script]
            return "ja" if is_japanese else _LANGUAGE_BY_SCRIPT.get(script)

    def compute_fraction(words: frozenset[str]) -> float:
        return sum(word_counts[word] for word in words) / total

    total, vocabulary = word_counts.total(), frozenset(word_counts)
    # English has homographs in every list ("a", "to", "die"), so a language is a candidate only
    # with two words that are not English function words, or with one and non-ASCII letters.
    fractions = {
        code: compute_fraction(matches)
        for code, words in _WORDS_BY_LANGUAGE.items()
        if len((matches := words & vocabulary) - _ENGLISH_WORDS) >= (2 if is_ascii else 1)
    }
    other_language = max(fractions, key=fractions.__getitem__, default="")
    other_fraction = fractions.get(other_language, 0.0)
    english_matches = _ENGLISH_WORDS & vocabulary
    english_fraction = compute_fraction(english_matches)
    if english_fraction >= _MIN_ENGLISH_FRACTION and english_fraction > other_fraction:
        return "en"
    unambiguous_fraction = compute_fraction(english_matches - _AMBIGUOUS_ENGLISH_WORDS)
    if other_fraction > _MIN_OTHER_FRACTION:
        return other_language
    return "en" if unambiguous_fraction >= _MIN_UNAMBIGUOUS_ENGLISH_FRACTION else None
