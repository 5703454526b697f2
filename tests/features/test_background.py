import numpy as np

from quillprint.corpus.demo import load_address
from quillprint.features import background
from quillprint.features.sets import FEATURE_SETS, Sample
from quillprint.text.tokens import tokenize

TEXT = load_address(2013, "Obama")


def test_each_prior_has_keys_that_its_extractor_still_produces():
    sample = Sample(TEXT.split(". "))
    for name, prior in background.load_rate_priors().items():
        assert len(prior.keys) == len(prior.rates) == len(prior.between) == len(prior.within)
        if name != "segment-spacing":  # a whole text has no space before it
            keys = FEATURE_SETS[name].count_all(sample).vocabulary.keys
            assert np.isin(keys, prior.keys).any(), name


def test_the_writers_counts_correlate_with_those_of_an_english_text():
    for writers in background.load_writer_counts().values():
        (counts,) = writers.count_features(tokenize([TEXT]))
        assert len(writers.counts) == 43
        assert np.corrcoef(counts, writers.counts.sum(axis=0))[0, 1] > 0.8


def test_word_statistics_separate_common_words_from_rare_words_and_names():
    assert (
        background.compute_surprisal("the")
        < background.compute_surprisal("however")
        < background.compute_surprisal("the zither")
    )
    assert background.is_common_word("house")
    assert not background.is_common_word("Quillprint")
