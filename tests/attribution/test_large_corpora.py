from quillprint import attribute, train_attributor
from quillprint.attribution import large_corpora
from quillprint.corpus.demo import load_address


def test_a_corpus_over_the_limit_is_subsampled_but_fully_fingerprinted(
    presidents, demo_corpus, monkeypatch
):
    monkeypatch.setattr(large_corpora, "MAX_CHARACTERS", 400_000)
    model = train_attributor(demo_corpus / "known")
    assert model.candidates == presidents.candidates
    assert "known_texts_sampled" in {notice.code for notice in model.notices}
    known = load_address(2011, "Obama")
    passages = [known[start : start + 3000] for start in range(0, 36_000, 6000)]
    held_out, *repeated = attribute(model, [load_address(2005, "Bush"), *passages]).results
    assert held_out.ranking[0].author == "Bush"
    assert {prediction.repeats for prediction in repeated} == {"Obama/2011.txt"}
