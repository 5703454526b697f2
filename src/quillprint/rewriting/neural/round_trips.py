"""Round-trip translation from English into another language and back, by local models."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from quillprint.models.neural import (
    NeuralModel,
    batch_by_length,
    fetch_model,
    inference_mode,
    load_model,
)
from quillprint.rewriting.edits import Edit, apply_edits
from quillprint.rewriting.neural.prompted_translation import translate_by_prompt
from quillprint.runtime.errors import InputError, OptionError
from quillprint.runtime.progress import track_progress
from quillprint.text.sentences import split_sentences
from quillprint.text.tokens import tokenize

DEFAULT_ROUND_TRIPS = ("nl", "fi")

_OPUS_MT_NAME = "Helsinki-NLP/opus-mt-{}-{}"
_ROUTE = re.compile(r"([\w-]+)(?:=([^,]+)(?:,([^,]+))?)?")
# Language names for prompts. Any other code is used as given.
_LANGUAGE_NAMES = {"en": "English", "de": "German", "nl": "Dutch", "fi": "Finnish", "fr": "French"}
_LANGUAGE_NAMES |= {"es": "Spanish", "it": "Italian", "pt": "Portuguese", "ro": "Romanian"}
_ENGLISH_TOKENS = ("__en__", "eng_Latn", "en_XX")  # M2M100, NLLB, mBART
_MAX_SEGMENT_WORDS = 100  # a longer sentence is split, because models drop its end
_BATCH_CHARACTERS = 3000


@dataclass(frozen=True)
class RoundTrip:
    """``forward_model`` translates into ``language``, and ``backward_model`` into English."""

    language: str
    forward_model: str
    backward_model: str

    @property
    def name(self) -> str:
        return f"round_trip_{self.language}"

    def rewrite_texts(self, texts: Sequence[str]) -> list[str]:
        """Return each text translated and back, by sentence, with its paragraph breaks."""
        segments = _split_segments(texts)
        sentences = [" ".join(texts[row][start:end].split()) for row, start, end in segments]
        translations = self._translate(self.forward_model, sentences, "en", self.language)
        back_translations = self._translate(self.backward_model, translations, self.language, "en")
        edits: list[list[Edit]] = [[] for _ in texts]
        for (row, start, end), new in zip(segments, back_translations, strict=True):
            edits[row].append(Edit(start, end, new, self.name))
        return list(map(apply_edits, texts, edits, strict=True))

    def _translate(self, model_name: str, texts: list[str], source: str, target: str) -> list[str]:
        if _is_decoder_only(model_name):
            return translate_by_prompt(
                model_name, texts, *map(_get_language_name, (source, target))
            )
        direction = (source, target) if self.forward_model == self.backward_model else None
        return _translate_texts(load_model(model_name, "seq2seq"), texts, direction)


def parse_round_trip(route: str) -> RoundTrip:
    """Parse ``nl`` (opus-mt), ``de=MODEL`` (both directions) or ``de=THERE,BACK`` (one each)."""
    if not (match := _ROUTE.fullmatch(route.strip())):
        raise OptionError(
            f"Cannot read the round trip {route!r}. Give a language code such as nl, "
            "or CODE=MODEL, or CODE=MODEL_THERE,MODEL_BACK."
        )
    language, forward_model, backward_model = match.groups()
    if forward_model is None:
        language = language.lower()
        return RoundTrip(
            language, _OPUS_MT_NAME.format("en", language), _OPUS_MT_NAME.format(language, "en")
        )
    return RoundTrip(language, forward_model.strip(), (backward_model or forward_model).strip())


def _is_decoder_only(model_name: str) -> bool:
    try:
        config = json.loads((fetch_model(model_name) / "config.json").read_bytes())
    except OSError, ValueError:
        return False  # ``load_model`` reports the damage
    is_causal = any(name.endswith("ForCausalLM") for name in config.get("architectures") or ())
    return is_causal and not config.get("is_encoder_decoder")


def _get_language_name(code: str) -> str:
    return _LANGUAGE_NAMES.get(code.lower(), code)


def _split_segments(texts: Sequence[str]) -> list[tuple[int, int, int]]:
    """Return the text index, start and end of each sentence, or of each part of a long one."""
    tokens = tokenize(texts)
    offsets = split_sentences(tokens).offsets
    columns = (
        tokens.get_text_indices(offsets[:-1]),
        tokens.starts[offsets[:-1]],
        tokens.ends[offsets[1:] - 1],
    )
    segment_pattern = re.compile(rf"\S+(?:\s+\S+){{0,{_MAX_SEGMENT_WORDS - 1}}}")
    return [
        (row, *match.span())
        for row, start, end in zip(*(column.tolist() for column in columns), strict=True)
        for match in segment_pattern.finditer(texts[row], start, end)
    ]


def _translate_texts(
    neural: NeuralModel, texts: list[str], direction: tuple[str, str] | None
) -> list[str]:
    prompt, options = _configure_direction(neural, *direction) if direction else ("", {})
    batches = batch_by_length([len(prompt + text) for text in texts], _BATCH_CHARACTERS)
    translations: dict[int, str] = {}
    with inference_mode():
        for batch in track_progress(batches, "Translating", len(batches)):
            encoded = neural.encode([prompt + texts[index] for index in batch])
            # A sentence that degenerates into repetition delays its batch up to this limit.
            max_tokens = min(2 * encoded.input_ids.shape[1] + 10, neural.context_length - 1)
            output_tokens = neural.model.generate(
                **encoded, **options, max_new_tokens=max_tokens, num_beams=1, do_sample=False
            )
            decoded = neural.tokenizer.batch_decode(output_tokens, skip_special_tokens=True)
            translations.update(zip(batch, decoded, strict=True))
    return [translations[index].strip() for index in range(len(texts))]


def _configure_direction(
    neural: NeuralModel, source: str, target: str
) -> tuple[str, dict[str, Any]]:
    """Return the prompt and generation options that select the direction of translation.

    Language tokens are used if the model has them, which also sets the tokenizer's ``src_lang``.
    """
    if neural.model.config.model_type == "marian":
        raise InputError(f"{neural.name} translates one way only. Give CODE=THERE,BACK.")
    if not hasattr(neural.tokenizer, "src_lang"):
        names = map(_get_language_name, (source, target))
        return "translate {} to {}: ".format(*names), {}
    source_token = _find_language_token(neural, source)
    target_token = _find_language_token(neural, target)
    neural.tokenizer.src_lang = source_token.strip("_")
    return "", {"forced_bos_token_id": neural.tokenizer.convert_tokens_to_ids(target_token)}


def _find_language_token(neural: NeuralModel, code: str) -> str:
    tokenizer = neural.tokenizer
    for token in _ENGLISH_TOKENS if code == "en" else (code if "_" in code else f"__{code}__",):
        if tokenizer.convert_tokens_to_ids(token) != tokenizer.unk_token_id:
            return token
    raise InputError(f"{neural.name} knows no language {code}. Use the code from its model card.")
