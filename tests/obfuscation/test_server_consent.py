"""The confirmation that text may leave this machine."""

import pytest

from quillprint import obfuscate
from quillprint.models.chat_server import ChatClient, ServerError
from quillprint.runtime.errors import OptionError
from quillprint.runtime.messages import OptionRef

SENTENCE = "Although the hour was late, I did not wish to wait at the door of the house."
CLOUD_MODELS = ["glm:cloud", "gpt-oss:120b-cloud", "GLM:Cloud", "a-CLOUD:latest", "glm:cloud "]


@pytest.mark.parametrize("status", [307, 500])
def test_a_failing_server_is_named_and_no_redirect_is_followed(
    filter_models, chat_server, writer, status
):
    chat_server.status = status
    with pytest.raises(ServerError, match=str(status)):
        obfuscate([SENTENCE], mine=writer, paraphrase="any", server=chat_server.url)
    assert {path for path, _ in chat_server.requests} == {"/v1/chat/completions"}


@pytest.mark.parametrize(
    "host", ["example.invalid", "localhost.example.invalid", "localhost@example.invalid"]
)
def test_a_server_elsewhere_is_refused_unless_confirmed(host):
    """The check reads only the address. Nothing here opens a connection."""
    with pytest.raises(OptionError, match="send_to"):
        ChatClient(f"http://{host}/v1", "any", "localhost")
    name = host.rpartition("@")[2]
    assert ChatClient(f"http://{host}/v1", "any", name).host == name


@pytest.mark.parametrize("address", ["http://localhost:11434/v1", "http://[::1]:8080"])
def test_loopback_needs_no_confirmation(address):
    assert ChatClient(address, "any").host in ("localhost", "::1")


@pytest.mark.parametrize("send_to", [None, "127.0.0.1", "not-ollama.com"])
@pytest.mark.parametrize("model", CLOUD_MODELS)
def test_a_cloud_model_is_refused_before_any_request(chat_server, ornate_text, model, send_to):
    with pytest.raises(OptionError) as raised:
        obfuscate(
            [ornate_text],
            mine=[ornate_text * 3],
            paraphrase=model,
            server=chat_server.url,
            send_to=send_to,
        )
    assert OptionRef("send_to", "ollama.com") in raised.value.message.parts
    assert chat_server.requests == []


@pytest.mark.parametrize(
    ("model", "send_to"),
    [("glm:cloud", "Ollama.com"), ("cloud", None), ("a-cloudy:7b", None), ("a-cloud-b:7b", None)],
)
def test_a_confirmed_or_local_model_is_accepted(model, send_to):
    assert ChatClient("http://localhost:1", model, send_to).model == model


def test_a_cloud_model_on_a_remote_server_needs_both_hosts():
    """The client is built but never called, so no connection is opened."""
    url = "http://example.invalid/v1"
    with pytest.raises(OptionError, match=r"send_to='example\.invalid,ollama\.com"):
        ChatClient(url, "glm:cloud", "example.invalid")
    with pytest.raises(OptionError, match="not this machine"):
        ChatClient(url, "glm:cloud", "ollama.com")
    assert ChatClient(url, "glm:cloud", "example.invalid, ollama.com").host == "example.invalid"


def test_error_for_a_malformed_server_omits_its_password():
    with pytest.raises(OptionError, match="not a server's address") as error:
        ChatClient("jane:hunter2@localhost:11434", "any")
    assert "hunter2" not in str(error.value)
