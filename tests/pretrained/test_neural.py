import json
import shutil
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from quillprint.models.hub import import_hub, list_fetched_models
from quillprint.models.neural import (
    MissingExtraError,
    batch_by_length,
    fetch_model,
    has_neural,
    inference_mode,
    load_model,
)
from quillprint.runtime.errors import InputError, OptionError
from quillprint.runtime.progress import using_listener

MODEL_NAME = "sentence-transformers/all-MiniLM-L6-v2"
requires_neural = pytest.mark.skipif(not has_neural(), reason="needs the extra `neural`")


def test_without_the_extra_the_error_has_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(MissingExtraError, match=r'pip install "\.\[neural\]"'):
        load_model(MODEL_NAME, "encoder")


@pytest.mark.parametrize("name", ["", "/no/such/directory", "../no", "a/b/c", "a--b", "a b"])
def test_invalid_name_is_rejected_before_any_request(name):
    with pytest.raises(OptionError, match="There is no directory"):
        fetch_model(name)


def record_connections(monkeypatch):
    """Block the network, and return the list that collects each attempted address."""
    addresses = []

    def reject_connection(*address, **_):
        addresses.append(address)
        raise OSError("the test has no network")

    import_hub().close_session()  # an open connection would bypass the patches
    monkeypatch.setattr(socket, "getaddrinfo", reject_connection)
    monkeypatch.setattr(socket.socket, "connect", reject_connection)
    return addresses


@requires_neural
def test_a_cached_model_loads_and_runs_silently_with_no_network(monkeypatch, capfd):
    directory, notices = fetch_model(MODEL_NAME), []
    addresses = record_connections(monkeypatch)
    with using_listener(SimpleNamespace(on_notice=notices.append)):
        by_name, by_path = load_model(MODEL_NAME, "encoder"), load_model(directory, "encoder")
        with inference_mode():
            states = by_name.model(**by_name.encode(["a b c", "word " * 900])).last_hidden_state
    assert states.shape[:2] == (2, by_path.context_length)
    assert (addresses, notices, *capfd.readouterr()) == ([], [], "", "")


@requires_neural
def test_a_model_for_another_task_or_a_broken_one_is_refused(tmp_path):
    with pytest.raises(InputError, match="trained for another task"):
        load_model(MODEL_NAME, "classifier")
    with pytest.raises(InputError, match="Cannot load"):
        load_model(tmp_path, "encoder")


@requires_neural
def test_a_model_in_the_cache_layout_of_version_0_1_loads_offline(monkeypatch, tmp_path):
    directory = tmp_path / "models" / "neural" / "lab--released"
    shutil.copytree(fetch_model(MODEL_NAME), directory)
    monkeypatch.setenv("QUILLPRINT_CACHE", str(tmp_path))
    addresses = record_connections(monkeypatch)
    assert load_model("lab/released", "encoder").context_length == 512
    assert (list_fetched_models(), addresses) == ({"lab/released": directory}, [])


@requires_neural
def test_a_configuration_that_names_a_hub_kernel_makes_no_request(monkeypatch, tmp_path):
    shutil.copytree(fetch_model(MODEL_NAME), tmp_path, dirs_exist_ok=True)
    config = json.loads((tmp_path / "config.json").read_text())
    config["attn_implementation"] = "kernels-community/paged-attention"
    (tmp_path / "config.json").write_text(json.dumps(config))
    addresses = record_connections(monkeypatch)
    with pytest.raises(InputError, match="Cannot load"):
        load_model(tmp_path, "encoder")
    assert addresses == []


@requires_neural
def test_threads_can_share_a_tokenizer():
    encoder, texts = load_model(MODEL_NAME, "encoder"), ["word " * 900] * 8

    def count_tokens(call_index):
        with inference_mode():
            if call_index % 2:
                return len(encoder.tokenizer.tokenize(texts[0]))
            return encoder.encode(texts).input_ids.shape[1]

    with ThreadPoolExecutor(4) as executor:
        assert list(executor.map(count_tokens, range(40))) == [encoder.context_length, 900] * 20


@requires_neural
def test_a_special_token_in_a_pair_is_read_as_text():
    encoder = load_model(MODEL_NAME, "encoder")
    tokens = encoder.encode(["It wrote [SEP] there."], ["It wrote."]).input_ids[0].tolist()
    assert tokens.count(encoder.tokenizer.sep_token_id) == 2


@given(st.lists(st.integers(1, 50)), st.integers(1, 120))
def test_batches_partition_the_indices_within_max_tokens(lengths, max_tokens):
    batches = batch_by_length(lengths, max_tokens)
    assert sorted(index for batch in batches for index in batch) == list(range(len(lengths)))
    for batch in batches:
        assert len(batch) == 1 or len(batch) * max(lengths[index] for index in batch) <= max_tokens
