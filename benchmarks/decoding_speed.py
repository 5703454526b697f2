"""Plain batched ``generate`` in float32, the baseline for the speed of ``obfuscate``.

    python benchmarks/decoding_speed.py DRAFT.txt [MODEL]

It rewrites each sentence once, greedily, under a short instruction with no examples and no checks.
Compare its time with that of ``quillprint obfuscate DRAFT.txt --mine ...``. It needs about 14 GB.
"""

import sys
import time
from pathlib import Path

from quillprint.models.neural import inference_mode, load_model
from quillprint.rewriting.documents import parse_drafts
from quillprint.rewriting.drafts import Draft
from quillprint.rewriting.steering.requests import list_rewritable_spans
from quillprint.rewriting.steering.sentence_models import DEFAULT_MODEL

INSTRUCTION = "Rewrite this in neutral English, keeping its meaning. Reply with the rewrite alone."
BATCH_SIZE = 16


def main(path, model_name=DEFAULT_MODEL):
    start_time = time.monotonic()
    (document,) = parse_drafts([Draft("draft", Path(path).read_text("utf-8"))])
    texts = sorted(map(document.render_span, list_rewritable_spans(document)), key=len)
    neural = load_model(model_name, "causal")
    neural.tokenizer.padding_side = "left"
    print(f"Loaded after {time.monotonic() - start_time:.0f} s.", flush=True)
    for start in range(0, len(texts), BATCH_SIZE):
        batch = texts[start : start + BATCH_SIZE]
        with inference_mode():
            prompts = neural.tokenizer.apply_chat_template(
                [[{"role": "user", "content": f"{INSTRUCTION}\n\n{text}"}] for text in batch],
                add_generation_prompt=True,
                enable_thinking=False,
                padding=True,
                return_dict=True,
                return_tensors="pt",
            ).to(neural.device)
            max_tokens = 12 + 3 * len(neural.tokenizer.tokenize(batch[-1])) // 2
            neural.model.generate(
                **prompts, max_new_tokens=max_tokens, do_sample=False, use_cache=True
            )
        elapsed = time.monotonic() - start_time
        print(f"{start + len(batch)} of {len(texts)} sentences after {elapsed:.0f} s.", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
