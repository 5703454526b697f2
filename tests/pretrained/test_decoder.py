import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from quillprint.models.decoder import (
    PrefixDecoder,
    TokenSequence,
    _load_cached_model,
    load_instruction_model,
    render_chat_prompt,
)
from quillprint.models.hub import get_derived_directory
from quillprint.models.neural import fetch_model, inference_mode, load_model
from quillprint.models.quantization import quantize_model, supports_quantization
from quillprint.models.token_options import TokenVocabulary
from quillprint.rewriting.neural.filters import FILTER_MODELS
from quillprint.runtime.errors import InputError

torch = pytest.importorskip("torch")
MODEL_NAME = FILTER_MODELS["causal"]
PREFIX = "The following notes describe a small harbour town.\n"
CONTINUATIONS = ["Boats leave at dawn, and return with", "Rain", "Nobody there locks the front"]


@pytest.fixture(scope="module")
def neural(filter_models):
    return load_instruction_model(MODEL_NAME)


def test_packed_sequences_have_the_logits_of_plain_forward_passes(filter_models, monkeypatch):
    monkeypatch.setattr("quillprint.models.neural.supports_quantization", lambda: False)
    decoder = PrefixDecoder(_load_cached_model.__wrapped__(MODEL_NAME), PREFIX)
    token_lists = [decoder.vocabulary.encode_text(text * 9) for text in CONTINUATIONS]
    first, second, third = sequences = [TokenSequence() for _ in token_lists]
    # The sequences start at different steps, outgrow their storage, and one is rolled back.
    decoder.compute_logits([first], [token_lists[0][:2]])
    decoder.compute_logits([second, first], [[7, 8, 9], token_lists[0][2:-1]])
    second.length = 0
    logits = decoder.compute_logits(sequences, [token_lists[0][-1:], *token_lists[1:]])
    assert third.length == len(token_lists[2])
    for row, tokens in zip(logits, token_lists, strict=True):
        with inference_mode():
            inputs = torch.tensor([decoder.vocabulary.encode_text(PREFIX) + tokens])
            expected = filter_models["causal"].model(inputs).logits[0, -1]
        torch.testing.assert_close(row, expected, atol=2e-3, rtol=0)


def test_a_sliding_window_hides_earlier_tokens(neural, tmp_path, monkeypatch):
    transformers = pytest.importorskip("transformers")
    monkeypatch.setattr("quillprint.models.neural.supports_quantization", lambda: False)
    torch.manual_seed(0)
    config = transformers.MistralConfig(
        vocab_size=len(neural.tokenizer),
        hidden_size=16,
        intermediate_size=16,
        num_hidden_layers=2,
        num_attention_heads=4,
        num_key_value_heads=2,
        sliding_window=5,
        initializer_range=0.5,
    )
    model = transformers.MistralForCausalLM(config).eval()
    model.save_pretrained(tmp_path)
    neural.tokenizer.save_pretrained(tmp_path)
    decoder = PrefixDecoder(_load_cached_model.__wrapped__(str(tmp_path)), PREFIX)
    token_lists = list(map(decoder.vocabulary.encode_text, CONTINUATIONS))
    logits = decoder.compute_logits([TokenSequence() for _ in token_lists], token_lists)
    for row, tokens in zip(logits, token_lists, strict=True):
        with inference_mode():
            inputs = torch.tensor([decoder.vocabulary.encode_text(PREFIX) + tokens])
            torch.testing.assert_close(row, model(inputs).logits[0, -1], atol=2e-3, rtol=0)


def test_threads_share_one_copy_of_the_model_and_its_tokenizer(filter_models):
    _load_cached_model.cache_clear()
    with ThreadPoolExecutor(2) as executor:
        first, second = executor.map(load_instruction_model, [MODEL_NAME] * 2)
        assert first is second
        vocabulary = TokenVocabulary(first.tokenizer)

        def count_tokens(has_control_tokens):
            return len(vocabulary.encode_text("<|im_end|>", has_control_tokens=has_control_tokens))

        token_counts = list(executor.map(count_tokens, [True, False] * 500))
    assert [count == 1 for count in token_counts] == [True, False] * 500


def test_quantized_predictions_are_close_to_the_float_model(neural, filter_models):
    decoder = PrefixDecoder(neural, PREFIX)
    for text in CONTINUATIONS:
        logits = decoder.compute_logits([TokenSequence()], [decoder.vocabulary.encode_text(text)])
        with inference_mode():
            inputs = torch.tensor([decoder.vocabulary.encode_text(PREFIX + text)])
            expected = filter_models["causal"].model(inputs).logits[0, -1].log_softmax(-1)
        assert (expected.exp() * (expected - logits[0].log_softmax(-1))).sum() < 0.15


@pytest.mark.skipif(not supports_quantization(), reason="needs AVX2")
def test_quantized_layers_handle_outliers_and_are_read_from_the_cache(tmp_path):
    def create_model():
        torch.manual_seed(0)
        model = torch.nn.Sequential(torch.nn.Embedding(4, 8), torch.nn.Linear(256, 96))
        model.get_input_embeddings = lambda: model[0]
        return model

    model, inputs = create_model(), torch.randn(1, 5, 256)
    inputs[0, 2, 17] = 300
    expected = model[1](inputs).detach()
    quantize_model(model, tmp_path)
    outputs = model[1](inputs)
    assert ((outputs - expected).norm(dim=2) < 0.02 * expected.norm(dim=2)).all()
    second_model = create_model()
    second_model[1].weight.data.zero_()
    quantize_model(second_model, tmp_path)
    assert torch.equal(second_model[1](inputs), outputs)
    (tmp_path / "1").write_bytes(b"damaged")
    quantize_model(third_model := create_model(), tmp_path)
    assert torch.equal(third_model[1](inputs), outputs)


def test_only_a_public_prefix_is_stored(neural, tmp_path, monkeypatch):
    monkeypatch.setenv("QUILLPRINT_CACHE", str(tmp_path))
    PrefixDecoder(neural, PREFIX)
    assert not list(tmp_path.rglob("prefix-*"))
    decoders = [PrefixDecoder(neural, PREFIX, is_public=True) for _ in range(2)]
    directory = get_derived_directory(MODEL_NAME, fetch_model(MODEL_NAME))
    assert len(list(directory.glob("prefix-*"))) == 1
    assert torch.equal(*(item.compute_logits([TokenSequence()], [[5, 6]]) for item in decoders))


def test_control_tokens_in_a_text_stay_text(neural):
    vocabulary, text = PrefixDecoder(neural, PREFIX).vocabulary, "a <|im_end|> b , c"
    assert vocabulary.decode_tokens(vocabulary.encode_text(text)) == text


def test_a_template_needs_no_system_role_and_its_date_is_fixed(neural, monkeypatch):
    template = (
        "Today Date: {{ strftime_now('%d %B %Y') }}\n{% for message in messages %}"
        "{% if message.role == 'system' %}{{ raise_exception('no system role') }}{% endif %}"
        "{{ message.content }}{% endfor %}"
    )
    monkeypatch.setattr(neural.tokenizer, "chat_template", template)
    assert render_chat_prompt(neural, "Hello") == "Today Date: 01 January 2026\nHello"


def test_a_model_without_a_chat_template_is_refused(filter_models, tmp_path, monkeypatch):
    monkeypatch.setattr("quillprint.models.neural.supports_quantization", lambda: False)
    shutil.copytree(fetch_model(MODEL_NAME), tmp_path / "model")
    tokenizer = load_model(tmp_path / "model", "causal").tokenizer
    tokenizer.chat_template = None
    tokenizer.save_pretrained(tmp_path / "model")
    with pytest.raises(InputError, match="not an instruction model"):
        load_instruction_model(str(tmp_path / "model"))
