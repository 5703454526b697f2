"""The imitation models against their targets: fluency, copying, lengths, credit and speed.

    python benchmarks/imitation.py DATA_DIRECTORY fluency [AUTHOR ...] [--models M ...] [--sample N]
    python benchmarks/imitation.py DATA_DIRECTORY style [AUTHOR ...] [--models M ...]
    python benchmarks/imitation.py DATA_DIRECTORY similarity [AUTHOR ...] [--models M ...]

DATA_DIRECTORY holds ``british``. ``fluency`` needs torch and transformers, and compares each model
with markovify's defaults. ``style`` trains on each novel in turn, and attributes the output with
Cosine Delta, fitted on the other novels. The first run also parses the novels. ``similarity``
counts the sentences that are near copies, by difflib. Naming a few authors, or novels such as
``Austen_Pride``, makes any measure quicker.
"""

import argparse
import random
import re
import time
from collections import Counter, defaultdict
from difflib import SequenceMatcher
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy.stats import ks_2samp

from quillprint.attribution.attribute import attribute
from quillprint.corpus.sources import read_corpus
from quillprint.imitation.imitate import imitate, train_imitator
from quillprint.text.sentences import split_sentences
from quillprint.text.tokens import tokenize

LANGUAGE_MODEL = "openai-community/gpt2"
SENTENCE_COUNT = 5000
WORD = re.compile(r"[^\W_]+(?:['’][^\W_]+)*")


def split_words(text):
    return WORD.findall(text.lower())


def list_six_grams(text):
    words = split_words(text)
    return list(zip(*(words[index:] for index in range(6)), strict=False))


def compute_copied_fraction(sentences, source_ngrams):
    return np.mean(
        [ngram in source_ngrams for sentence in sentences for ngram in list_six_grams(sentence)]
    )


def compute_near_copy_fraction(sentences, source_sentences):
    """Return the fraction of ``sentences`` of 8 or more words that are 80% like a source one."""
    source_rows, rows_by_bigram = list(map(split_words, source_sentences)), defaultdict(set)
    for row, words in enumerate(source_rows):
        for bigram in pairwise(words):
            rows_by_bigram[bigram].add(row)

    def is_near_copy(words):
        counts = Counter(row for bigram in pairwise(words) for row in rows_by_bigram[bigram])
        matcher = SequenceMatcher(b=words, autojunk=False)
        for row, count in counts.items():
            if count >= len(words) / 3 - 1:  # a ratio of 0.8 implies this many shared bigrams
                matcher.set_seq1(source_rows[row])
                if matcher.quick_ratio() >= 0.8 and matcher.ratio() >= 0.8:
                    return True
        return False

    return np.mean([is_near_copy(row) for row in map(split_words, sentences) if len(row) >= 8])


def select_novels(novels, name):
    return [novel for novel in novels if name in (novel.author, Path(novel.id).stem)]


def measure_similarity(novels, names, models):
    print(f"{'source':<22}{'model':<11}{'near copies':>12}")
    for name in names:
        selected = select_novels(novels, name)
        source_sentences = extract_sentences([novel.text for novel in selected])
        for model in models:
            generated = imitate(selected, model=model, n=1000, seed=0).texts
            fraction = compute_near_copy_fraction(generated, source_sentences)
            print(f"{name:<22}{model:<11}{fraction:>12.1%}")


def extract_sentences(texts):
    tokens = tokenize(texts)
    offsets = split_sentences(tokens).offsets
    return [
        " ".join(passage.split()) for passage in tokens.get_span_texts(offsets[:-1], offsets[1:])
    ]


def count_words(sentences):
    return [len(split_words(sentence)) for sentence in sentences]


def select_medium_length(sentences):
    return [sentence for sentence in sentences if 10 <= len(split_words(sentence)) <= 30]


@cache
def load_language_model():
    from transformers import AutoModelForCausalLM, AutoTokenizer

    return AutoTokenizer.from_pretrained(LANGUAGE_MODEL), AutoModelForCausalLM.from_pretrained(
        LANGUAGE_MODEL
    ).eval()


def compute_mean_loss(sentences):
    """Return GPT-2's loss per token, with each of the ``sentences`` scored independently."""
    import torch

    tokenizer, model = load_language_model()
    rows = sorted(tokenizer(sentences).input_ids, key=len)
    total = 0.0
    for index in range(0, len(rows), 16):
        batch = [torch.tensor([tokenizer.bos_token_id, *row]) for row in rows[index : index + 16]]
        ids = torch.nn.utils.rnn.pad_sequence(batch, batch_first=True, padding_value=-100)
        with torch.inference_mode():
            logits = model(ids[:, :-1].clamp(min=0), use_cache=False).logits.flatten(0, 1)
            total += torch.nn.functional.cross_entropy(
                logits.float(), ids[:, 1:].flatten(), reduction="sum"
            ).item()
    return total / sum(map(len, rows))


def generate_with_markovify(texts, count):
    import markovify

    random.seed(0)
    model, sentences = markovify.Text("\n\n".join(texts), state_size=2).compile(inplace=True), []
    while len(sentences) < count:
        sentences += select_medium_length([model.make_sentence() or ""])
    return sentences


def measure_fluency(novels, authors, models, sample_size):
    print(f"{'source':<22}{'model':<12}{'loss':>7}{'gap':>7}{'copied':>8}")
    for author in authors:
        author_novels = select_novels(novels, author)
        texts = [novel.text for novel in author_novels]
        source_ngrams = {ngram for text in texts for ngram in list_six_grams(text)}
        real_loss = compute_mean_loss(
            random.Random(0).sample(select_medium_length(extract_sentences(texts)), sample_size)
        )
        print(f"{author:<22}{'real':<12}{real_loss:>7.2f}")
        for model in models:
            if model == "markovify":
                generated = generate_with_markovify(texts, max(sample_size, 600))
            else:
                generated = select_medium_length(
                    imitate(author_novels, model=model, n=SENTENCE_COUNT, seed=0).texts
                )
            loss = compute_mean_loss(random.Random(0).sample(generated, sample_size))
            copied = compute_copied_fraction(generated, source_ngrams)
            print(f"{author:<22}{model:<12}{loss:>7.2f}{loss - real_loss:>7.2f}{copied:>8.1%}")


def measure_style(novels, authors, models):
    print(f"{'novel':<28}{'model':<11}{'credited to':<13}{'KS':>6}{'a second':>10}")
    correct_counts = Counter()
    selected_novels = [novel for name in authors for novel in select_novels(novels, name)]
    for novel in selected_novels:
        imitator = train_imitator(novel, model="graft")
        real_lengths = count_words(extract_sentences([novel.text]))
        outputs = []
        for model in models:
            trained = imitator.with_settings(model=model)
            imitate(trained, n=1)
            start_time = time.process_time()
            generated = imitate(trained, n=SENTENCE_COUNT, seed=0).texts
            outputs.append((generated, SENTENCE_COUNT / (time.process_time() - start_time)))
        others = [other for other in novels if other is not novel]
        questioned = [novel.text, *("\n".join(generated) for generated, _ in outputs)]
        novel_result, *results = attribute(others, questioned, method="cosine-delta").results
        correct_counts["the real novels"] += novel_result.ranking[0].author == novel.author
        for model, (generated, speed), result in zip(models, outputs, results, strict=True):
            predicted = result.ranking[0].author
            ks = ks_2samp(count_words(generated), real_lengths).statistic
            correct_counts[model] += predicted == novel.author
            print(f"{novel.id:<28}{model:<11}{predicted:<13}{ks:>6.3f}{speed:>10,.0f}")
    for model in correct_counts:
        print(
            f"{model}: {correct_counts[model]} of {len(selected_novels)} credited to their author"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("measure", choices=["fluency", "style", "similarity"])
    parser.add_argument("authors", nargs="*")
    parser.add_argument("--models", nargs="+")
    parser.add_argument("--sample", type=int, default=200, help="sentences for GPT-2, a model")
    arguments = parser.parse_args()
    novels = read_corpus(arguments.data / "british").documents
    if arguments.measure == "fluency":
        models = arguments.models or ["markovify", "graft"]
        measure_fluency(novels, arguments.authors or ["Trollope"], models, arguments.sample)
    elif arguments.measure == "similarity":
        measure_similarity(novels, arguments.authors or ["Trollope"], arguments.models or ["graft"])
    else:
        counts = Counter(novel.author for novel in novels)
        multi_work_authors = [author for author, count in counts.items() if count > 1]
        measure_style(
            novels, arguments.authors or multi_work_authors, arguments.models or ["graft"]
        )


if __name__ == "__main__":
    main()
