"""Regenerate ``text/abbreviations.json`` from spaCy's language data.

Importing spaCy takes about a second, which is too slow for a job that only splits sentences.

    python benchmarks/sentence_data.py
"""

import importlib
import json
from pathlib import Path

import spacy
from spacy.pipeline import Sentencizer

OUTPUT_PATH = Path(__file__).parents[1] / "src/quillprint/text/abbreviations.json"
LANGUAGES = "en bg ca cs da de el es et fi fr hr hu it lv nb nl pl pt ro ru sk sl sv tr uk"
# Frequent abbreviations that spaCy lacks. Most are titles, which a capital follows.
EXTRA_ABBREVIATIONS = {
    "bg": "гр ул проф св",
    "cs": "např tzv tj sv ing mgr doc mudr judr phdr str ul",
    "da": "eks",
    "es": "ee sres sras dña sto sta excmo ilmo págs cap",
    "fr": "mm mgr pr env ex chap éd",
    "hr": "npr tzv sv gđa ul",
    "it": "sig sigg dott ing arch geom rag es cfr l'avv dell'avv l'ing l'on l'art dell'art all'art",
    "nb": "eks",
    "pl": "np tzw tzn tj św ul im inż mgr ks płk doc hab godz",
    "pt": "dra srta profa exmo exma sto sta ex",
    "ru": "г т св напр рис табл гл",
    "sk": "napr tzv sv ing mgr doc mudr ul",
    "sv": "ex",
    "uk": "м с св напр див",
}
# These usually end the sentence if a capital follows: "and so on", units, and ordinary words.
SENTENCE_FINAL = (
    "etc usw usf uvm ecc osv enz jne itd stb κλπ κτλ гг др руб долл чел cm km kg "
    "кот ус ком зим туп тер dom set fund red"
)
MYANMAR_COMMA = "၊"


def load_language(code: str) -> dict[str, str]:
    stop_words = importlib.import_module(f"spacy.lang.{code}.stop_words").STOP_WORDS
    stop_words = {word.lower() for word in stop_words if word.isalpha()}
    try:
        module = importlib.import_module(f"spacy.lang.{code}.tokenizer_exceptions")
        exceptions = module.TOKENIZER_EXCEPTIONS
    except ModuleNotFoundError:
        exceptions = {}
    words = {word[:-1].lower() for word in exceptions if word[-1] == "." and word[:-1].isalpha()}
    extra_words = set(EXTRA_ABBREVIATIONS.get(code, "").split())
    abbreviations = (words - stop_words - set(SENTENCE_FINAL.split())) | extra_words
    # Single letters in lists and formulas are no evidence of a language.
    stop_words = {word for word in stop_words if len(word) > 1 or not word.isascii()}
    return {
        "abbreviations": "" if code == "en" else " ".join(sorted(abbreviations)),
        "stop_words": " ".join(sorted(stop_words - extra_words)),
    }


def main() -> None:
    data = {
        "source": f"spaCy {spacy.__version__}, © ExplosionAI GmbH and contributors, MIT License",
        "terminators": " ".join(sorted(set(Sentencizer.default_punct_chars) - {MYANMAR_COMMA})),
        "languages": {code: load_language(code) for code in LANGUAGES.split()},
    }
    OUTPUT_PATH.write_text(json.dumps(data, ensure_ascii=False, indent=1) + "\n", "utf-8")


if __name__ == "__main__":
    main()
