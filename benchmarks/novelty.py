"""Does the novelty study's fluency rank outputs as GPT-2's loss does?

Usage: python benchmarks/novelty.py DATA_DIRECTORY [AUTHOR ...]

GPT-2 reads 30 sentences of 10 to 30 words from each trial. Its gap is their loss less that of the
sample's own sentences, which a chain of the highest order recites.
"""

import sys
from pathlib import Path

from imitation import compute_mean_loss, select_medium_length
from scipy.stats import spearmanr

from quillprint.imitation.settings import MAX_ORDER
from quillprint.studies.novelty import study_novelty

SENTENCE_COUNT = 30


def main(data_directory, authors):
    trials = study_novelty(
        data_directory / "british",
        author=authors,
        sizes=(3000, 30_000, 300_000),
        orders=(1, 2, 3, MAX_ORDER),
        examples=10 * SENTENCE_COUNT,
    ).trials
    print(f"{'author':<12}{'words':>8}{'order':>7}{'fluency':>9}{'gap':>7}")
    rows = []
    for trial in reversed(trials):  # each sample's highest order comes first
        loss = compute_mean_loss(select_medium_length(trial.examples)[:SENTENCE_COUNT])
        if trial.order == MAX_ORDER:
            real_loss = loss
            continue
        rows.append((trial.order, trial.fluency, real_loss - loss))
        print(
            f"{trial.author:<12}{trial.size:>8}{trial.order:>7}{trial.fluency:>9.3f}"
            f"{loss - real_loss:>7.2f}",
            flush=True,
        )
    for min_order in (1, 2):
        pairs = [pair for order, *pair in rows if order >= min_order]
        print(f"Spearman, orders {min_order} to 3: {spearmanr(pairs)[0]:.2f} ({len(pairs)} trials)")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or ["Dickens", "Trollope"])
