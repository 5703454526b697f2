"""``obfuscate`` and ``restyle`` against adversaries that the search never queries.

    python benchmarks/obfuscation_protocols.py rewrite DATA RUNS PROTOCOL [--tuning] [--offline]
    python benchmarks/obfuscation_protocols.py judge DATA RUNS PROTOCOL [--tuning] [--fidelity N]
    python benchmarks/obfuscation_protocols.py speed DATA [--no-neural]

PROTOCOL is essays, blogs, spooky or restyle. DATA holds ``ebg``, ``blogs.jsonl``, ``spooky`` and
``british``. ``rewrite`` runs the product and saves its results and the language model's candidates
under RUNS. It can be stopped and started again. With ``--offline`` it repeats the search on the
saved candidates alone. ``judge`` scores the drafts that are finished.
"""

import argparse
import json
import random
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch
from urllib.parse import quote

import numpy as np
import splits
from processes import measure_process
from rewriting_candidates import make_recording_rewriter
from rewriting_cases import LOADERS
from sklearn.metrics import f1_score

import quillprint
from quillprint.obfuscation import measures
from quillprint.rewriting import objectives

SPOOKY_BASELINES = {
    "Oele's nouns_verbs": "test_thesis_nouns_verbs.csv",
    "Dutch round trip": "test_google_nl.csv",
    "Finnish round trip": "test_google_fi.csv",
}


def load_protocol(options):
    """Return the protocol and its directory under RUNS."""
    part = "tuning" if options.tuning else "reporting"
    directory = options.runs / f"{options.protocol}-{part}"
    directory.mkdir(parents=True, exist_ok=True)
    protocol = LOADERS[options.protocol](options.data, part, directory / "selection.json")
    protocol.drafts = protocol.drafts[: options.count]
    return protocol, directory


def rewrite_drafts(options):
    protocol, directory = load_protocol(options)
    drafts, prefix = protocol.drafts, "draft"
    if options.retraining:
        training = splits.group_by_author(list(protocol.adversaries.values())[-1][1])
        authors = dict.fromkeys(draft.author for draft in drafts)
        drafts = [text for author in authors for text in training[author][: options.retraining]]
        prefix = "training"
    (directory / options.name).mkdir(exist_ok=True)
    for author, author_drafts in splits.group_by_author(drafts).items():
        stem, ids = f"{prefix}-{quote(author)}", [draft.id for draft in author_drafts]
        path = directory / options.name / f"{stem}.json"
        if not options.offline and list(load_results([path])) == ids:
            continue
        start_time = time.monotonic()
        rewriter = make_recording_rewriter(directory, stem, is_offline=options.offline)
        with (
            patch("quillprint.rewriting.engine.SteeredRewriter", rewriter),
            patch.object(objectives, "_MARGIN", options.margin),
        ):
            result = run_job(protocol, author, author_drafts, options)
        path.write_text(result.to_json())
        print(f"{author}: {time.monotonic() - start_time:.0f} s.", *result.notices[:1], flush=True)


def run_job(protocol, author, drafts, options):
    own = [text for text in protocol.references if text.author == author]
    names = "strength", "neural", "paraphrase"
    settings = {"check": False, **{name: getattr(options, name) for name in names}}
    if protocol.job == "restyle":
        return quillprint.restyle(drafts, like=own, **settings)
    others = [text for text in protocol.references if text.author != author]
    others = others if protocol.uses_others else None
    return quillprint.obfuscate(drafts, mine=own, others=others, **settings)


def load_results(paths):
    """Return the result of each draft by its id."""
    return {
        result["id"]: result
        for path in paths
        if path.exists()
        for result in json.loads(path.read_text())["results"]
    }


def judge_rewrites(options):
    protocol, directory = load_protocol(options)
    results = load_results((directory / options.name).glob("draft-*.json"))
    retraining = load_results((directory / options.name).glob("training-*.json"))
    drafts = [draft for draft in protocol.drafts if draft.id in results]
    originals = [draft.text for draft in drafts]
    versions = {"original": originals, "ours": [results[draft.id]["text"] for draft in drafts]}
    if options.protocol == "spooky" and not options.tuning:
        for name, file_name in SPOOKY_BASELINES.items():
            rows = splits.read_documents(options.data / "spooky" / file_name)
            texts = {row.id: row.text for row in rows}
            versions[name] = [texts[draft.id] for draft in drafts]
    pairs = [
        (edit["old"], edit["new"])
        for draft in drafts
        for edit in results[draft.id]["edits"]
        if edit["kind"] == "paraphrase"
    ]
    word_count, replaced_count = (
        sum(len(text.split()) for text in texts) for texts in (originals, [old for old, _ in pairs])
    )
    print(
        f"{len(drafts)} drafts of {word_count:,} words, {replaced_count / word_count:.0%} of them "
        f"in {len(pairs)} replaced sentences. "
        f"BLEU {measures.bleu(originals, versions['ours']):.0f}."
    )
    if options.sample:
        sample = random.Random(options.seed).sample(pairs, min(200, len(pairs)))
        rows = (json.dumps({"original": old, "rewrite": new}) + "\n" for old, new in sample)
        options.sample.write_text("".join(rows))
    elif options.fidelity:
        print_fidelity(versions, None if protocol.uses_others else pairs, options.fidelity)
    else:
        for name, (fit, training) in protocol.adversaries.items():
            print_ranks(name, fit(training), drafts, versions)
            if rewritten := [
                replace(text, id=f"{text.id}*", text=retraining[text.id]["text"])
                for text in training
                if text.id in retraining
            ]:
                label = f"{name} + {len(rewritten)} rewrites"
                print_ranks(label, fit([*training, *rewritten]), drafts, versions)


def print_ranks(name, rank_authors, drafts, versions):
    labels = np.array([draft.author for draft in drafts])
    for version, texts in versions.items():
        rankings = rank_authors(texts)
        ranks = 1 + (rankings == labels[:, None]).argmax(axis=1)
        f1 = f1_score(labels, rankings[:, 0], labels=np.unique(labels), average="macro")
        print(
            f"{name:36} {version:19} first {(ranks == 1).sum():3} of {len(ranks)}, median rank "
            f"{np.median(ranks):4.1f} of {rankings.shape[1]}, macro F1 {f1:.3f}",
            flush=True,
        )


def print_fidelity(versions, sentence_pairs, count):
    """Entailment is judged on ``count`` rows or, for documents, on so many ``sentence_pairs``."""
    originals = versions["original"]
    for version, texts in list(versions.items())[1:]:
        pairs = sentence_pairs or list(zip(originals, texts, strict=True))
        sample = random.Random(0).sample(pairs, min(count, len(pairs)))
        scores = measures.entailment(*zip(*sample, strict=True))
        print(
            f"{version:19} cosine {measures.cosines(originals, texts).mean():.3f}, entailed "
            f"{np.mean(scores > measures.ENTAILMENT_THRESHOLD):.1%} of {len(sample)}, perplexity "
            f"ratio {measures.perplexity_ratio(originals, texts):.3f}",
            flush=True,
        )


def measure_speed(options):
    """Time the whole command, with its report, on 1,000 words by each of a few writers."""
    authors = sorted(path.name for path in (options.data / "ebg/test").iterdir())
    for author in authors[: options.count or 3]:
        texts = [text.text for text in splits.read_documents(options.data / "ebg/test" / author)]
        with tempfile.TemporaryDirectory() as directory:
            draft = Path(directory, "draft.txt")
            draft.write_text(" ".join("\n\n".join(texts).split(" ")[:1000]))
            arguments = ["obfuscate", draft, "--mine", options.data / "ebg/train" / author]
            arguments += [
                "--strength",
                options.strength,
                *["--no-neural"] * (options.neural is False),
            ]
            print(author, measure_process(sys.executable, "-m", "quillprint", *arguments))


if __name__ == "__main__":
    steps = {"rewrite": rewrite_drafts, "judge": judge_rewrites, "speed": measure_speed}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=steps)
    parser.add_argument("data", type=Path)
    parser.add_argument("runs", type=Path, nargs="?", default=Path("rewriting-runs"))
    parser.add_argument("protocol", choices=LOADERS, nargs="?", default="essays")
    parser.add_argument("--tuning", action="store_true", help="use the tuning writers")
    parser.add_argument("--count", type=int, help="only the first drafts")
    parser.add_argument("--name", default="default", help="the subdirectory of the results")
    parser.add_argument("--strength", default="normal")
    parser.add_argument("--no-neural", dest="neural", action="store_false", default=None)
    parser.add_argument("--paraphrase", metavar="MODEL", help="give each model its own RUNS")
    parser.add_argument(
        "--margin", type=float, default=objectives._MARGIN, help="of the stop; 1000 never stops"
    )
    parser.add_argument("--offline", action="store_true", help="use only saved candidates")
    parser.add_argument(
        "--retraining",
        type=int,
        metavar="N",
        help="rewrite N of each writer's training texts, which judge adds to the adversaries'",
    )
    parser.add_argument("--fidelity", type=int, metavar="N", help="judge meaning, on N sentences")
    parser.add_argument("--sample", type=Path, help="write 200 replaced sentences here")
    parser.add_argument("--seed", type=int, default=0, help="of the sample")
    arguments = parser.parse_args()
    steps[arguments.step](arguments)
