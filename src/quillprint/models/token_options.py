"""The conversion between a language model's tokens and text, and its likeliest next tokens."""

import threading
from collections.abc import Sequence
from typing import Any, NamedTuple

_TOP_K = 8
# Threads share a model's tokenizer, which stores ``split_special_tokens`` as its own state.
_encoding_lock = threading.Lock()


class TokenOption(NamedTuple):
    """A possible next token.

    Attributes:
        text: What it adds to the text. A token that ends the reply has a line break.
        log_probability: Relative to that of the likeliest token.
    """

    token: int
    text: str
    log_probability: float


class TokenVocabulary:
    """The tokens of a transformers ``tokenizer``."""

    def __init__(self, tokenizer: Any) -> None:
        self._tokenizer, self._texts = tokenizer, dict[int, str]()
        self._special_tokens = set(tokenizer.added_tokens_decoder)

    def encode_text(self, text: str, *, has_control_tokens: bool = False) -> list[int]:
        """Return the tokens of ``text``. By default, what looks like a control token stays text."""
        with _encoding_lock:
            return self._tokenizer(
                text,
                add_special_tokens=False,
                split_special_tokens=not has_control_tokens,
                verbose=False,
            ).input_ids

    def encode_continuation(self, text: str) -> list[int]:
        """Like ``encode_text``, without the space that some tokenizers put before a text."""
        return self.encode_text(f"\n{text}")[len(self.encode_text("\n")) :]

    def decode_tokens(self, tokens: Sequence[int]) -> str:
        """Return the text of ``tokens`` with its spacing unchanged, without special tokens."""
        ordinary_tokens = [token for token in tokens if not self.is_special(token)]
        return self._tokenizer.decode(ordinary_tokens, clean_up_tokenization_spaces=False)

    def is_special(self, token: int) -> bool:
        return token in self._special_tokens

    def list_options(self, logits: Any) -> list[list[TokenOption]]:
        """Return the options of each row of ``logits``, likeliest first."""
        values, tokens = logits.topk(_TOP_K)
        rows = zip(tokens.tolist(), (values - values[:, :1]).tolist(), strict=True)
        return [
            [
                TokenOption(token, self._decode_option(token), value)
                for token, value in zip(*row, strict=True)
            ]
            for row in rows
        ]

    def _decode_option(self, token: int) -> str:
        if token not in self._texts:
            # Some tokenizers drop the leading space of the first token, so another goes before it.
            text = self.decode_tokens([*self.encode_text("a"), token]).partition("a")[2]
            self._texts[token] = "\n" if self.is_special(token) else text
        return self._texts[token]
