import json

import pytest

from quillprint.models.neural import has_neural
from quillprint.rewriting.neural.round_trips import RoundTrip, parse_round_trip
from quillprint.runtime.errors import InputError, OptionError

requires_neural = pytest.mark.skipif(not has_neural(), reason="needs the extra `neural`")
TINY_CONFIG = {"d_model": 8, "max_position_embeddings": 32} | {
    f"{side}_{size}": 1
    for side in ("encoder", "decoder")
    for size in ("layers", "attention_heads", "ffn_dim")
}


def test_routes_are_parsed():
    opus = "Helsinki-NLP/opus-mt-"
    assert parse_round_trip("NL") == RoundTrip("nl", opus + "en-nl", opus + "nl-en")
    assert parse_round_trip("de=a/b") == RoundTrip("de", "a/b", "a/b")
    assert parse_round_trip("de=a/b, c/d") == RoundTrip("de", "a/b", "c/d")


@pytest.mark.parametrize("route", ["", "google/flan-t5-base", "de=", "nl,fi", "de=a,b,c"])
def test_a_malformed_route_is_refused(route):
    with pytest.raises(OptionError, match="CODE=MODEL"):
        parse_round_trip(route)


@requires_neural
def test_a_real_trip_through_german_keeps_sense_and_paragraphs():
    texts = ["The house is quite small.\n\nI purchased a car.", ""]
    rewrite, empty = parse_round_trip("de=google/flan-t5-base").rewrite_texts(texts)
    first, second = rewrite.split("\n\n")
    assert "house" in first
    assert "car" in second
    assert (rewrite != texts[0], empty) == (True, "")


@requires_neural
def test_an_instruction_model_translates_each_sentence_and_keeps_paragraphs():
    trip = parse_round_trip("fr=HuggingFaceTB/SmolLM2-135M-Instruct")
    texts = ["The house is small.\n\nI like the sea and the sun.", "", "My brother has a dog."]
    rewrite, empty, last = trip.rewrite_texts(texts)
    first, second = rewrite.split("\n\n")
    # A model this small translates badly, so only a word of each sentence is expected back.
    assert ("small" in first, "sun" in second, empty) == (True, True, "")
    assert "\n" not in first + second + last
    assert last not in ("", texts[2])


@pytest.fixture
def tokenizer_files(tmp_path):
    """The files of a SentencePiece tokenizer, and its vocabulary's size."""
    import sentencepiece

    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(["the cat sat."]),
        model_prefix=tmp_path / "pieces",
        model_type="char",
        minloglevel=2,
    )
    words = ["<s>", "<pad>", "</s>", "<unk>", *"▁thecas."]
    (tmp_path / "vocab.json").write_text(json.dumps({word: n for n, word in enumerate(words)}))
    return str(tmp_path / "pieces.model"), str(tmp_path / "vocab.json"), len(words)


def save_constant_model(model, tokenizer, letter, directory):
    """Save an untrained model that can generate only ``letter``, so its output is known."""
    model.generation_config.suppress_tokens = [
        token_id for token_id in range(12) if token_id != tokenizer.convert_tokens_to_ids(letter)
    ]
    model.save_pretrained(directory)
    tokenizer.save_pretrained(directory)
    return directory


@requires_neural
@pytest.mark.filterwarnings("ignore:Recommended")
def test_one_way_models_in_the_format_of_opus_mt_go_in_order(tokenizer_files, tmp_path):
    from transformers import MarianConfig, MarianMTModel, MarianTokenizer

    tokenizer_model, vocabulary, size = tokenizer_files
    tokenizer = MarianTokenizer(tokenizer_model, tokenizer_model, vocabulary)
    special_tokens = {"pad_token_id": 1, "decoder_start_token_id": 1, "forced_eos_token_id": None}
    model = MarianMTModel(MarianConfig(vocab_size=size, **special_tokens, **TINY_CONFIG))
    forward_model, backward_model = (
        save_constant_model(model, tokenizer, letter, tmp_path / letter) for letter in "ac"
    )
    assert set(
        parse_round_trip(f"nl={forward_model},{backward_model}").rewrite_texts(["the cat sat."])[0]
    ) == {"c"}
    with pytest.raises(InputError, match="one way only"):
        parse_round_trip(f"nl={forward_model}").rewrite_texts(["the cat sat."])


@requires_neural
def test_a_multilingual_model_is_steered_by_its_language_tokens(
    tokenizer_files, tmp_path, monkeypatch
):
    from transformers import M2M100Config, M2M100ForConditionalGeneration, M2M100Tokenizer

    tokenizer = M2M100Tokenizer(tokenizer_files[1], tokenizer_files[0])
    model = M2M100ForConditionalGeneration(M2M100Config(vocab_size=130, **TINY_CONFIG))
    directory = save_constant_model(model, tokenizer, "a", tmp_path / "m")
    original_generate = type(model).generate
    steps = []

    def record_generate(self, **arguments):
        output = original_generate(self, **arguments)
        steps.append((arguments["input_ids"][0, 0].item(), output[0, 1].item()))
        return output

    monkeypatch.setattr(type(model), "generate", record_generate)
    parse_round_trip(f"fi={directory}").rewrite_texts(["the cat sat."])
    english, finnish = map(tokenizer.get_lang_id, ("en", "fi"))
    assert steps == [(english, finnish), (finnish, english)]
    with pytest.raises(InputError, match="knows no language qq"):
        parse_round_trip(f"qq={directory}").rewrite_texts(["the cat sat."])
