"""The chat client, against mock servers on loopback."""

import json
import socket
import threading
import time
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from quillprint.models.chat_server import API_KEY_VARIABLE, ChatClient, ServerError

MESSAGES = [{"role": "user", "content": "Reword this."}]


@pytest.fixture
def server():
    """Run a mock whose ``respond`` maps a request to a status, a body and optional headers."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            mock.requests.append(request)
            status, body, *headers = mock.respond(request)
            self.send_response(status)
            for header in headers:
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as mock:
        mock.requests = []
        mock.client = ChatClient(f"http://127.0.0.1:{mock.server_port}", "any")
        threading.Thread(target=mock.serve_forever, args=(0.01,), daemon=True).start()
        yield mock
        mock.shutdown()


@pytest.fixture
def delays(monkeypatch):
    monkeypatch.setattr(time, "sleep", (recorded := []).append)
    return recorded


def build_completion(*replies, finish_reason="stop"):
    choices = [{"message": {"content": reply}, "finish_reason": finish_reason} for reply in replies]
    return 200, {"choices": choices}


def sample_replies(client, count=1):
    return client.sample_replies(MESSAGES, count=count, max_tokens=40, temperature=0.8, seed=7)


def test_one_request_has_the_count_the_limit_no_reasoning_and_no_system_message(server):
    server.respond = lambda request: build_completion("A.", "B.", "A.")
    assert sample_replies(server.client, 3) == ["A.", "B."]
    (request,) = server.requests
    assert (request["n"], request["max_tokens"], request["messages"]) == (3, 40, MESSAGES)
    assert request["reasoning_effort"] == "none"
    assert request["chat_template_kwargs"] == {"enable_thinking": False}


def test_a_server_that_ignores_n_is_asked_again_with_other_seeds(server):
    server.respond = lambda request: build_completion(f"Seed {request['seed']}.")
    assert sample_replies(server.client, 3) == ["Seed 7.", "Seed 8.", "Seed 9."]


@pytest.mark.parametrize("names_field", [True, False])
@pytest.mark.parametrize("field", ["n", "reasoning_effort", "chat_template_kwargs", "seed"])
def test_a_rejected_field_is_dropped_for_later_requests_too(server, field, names_field):
    error = 400, {"error": {"message": f"Unknown field '{field}'" if names_field else "Invalid"}}
    server.respond = lambda request: error if field in request else build_completion("A.", "B.")
    assert sample_replies(server.client, 2) == ["A.", "B."]
    server.requests.clear()
    assert sample_replies(server.client, 2) == ["A.", "B."]
    assert [request["max_tokens"] for request in server.requests] == [40]


def test_the_token_limit_is_renamed_for_a_server_that_asks_for_it(server):
    error = 400, {"error": {"message": "Use 'max_completion_tokens' instead of 'max_tokens'."}}
    server.respond = lambda request: error if "max_tokens" in request else build_completion("A.")
    assert sample_replies(server.client) == ["A."]
    assert server.requests[-1]["max_completion_tokens"] == 40


def test_an_unrelated_error_does_not_turn_reasoning_on(server):
    server.respond = lambda request: (400, {"error": "The prompt is too long."})
    with pytest.raises(ServerError, match="The prompt is too long"):
        sample_replies(server.client)
    server.respond = lambda request: build_completion("A.")
    sample_replies(server.client)
    assert "reasoning_effort" in server.requests[-1]


@pytest.mark.parametrize(
    ("content", "finish_reason", "expected"),
    [
        ("<think>Hm.</think>\n A. ", "stop", ["A."]),
        ([{"type": "thinking"}, {"type": "text", "text": "A."}], None, ["A."]),
        ("It was a", "length", []),
        ("<think>Hm.", "stop", []),
        (" ", "stop", []),
        (None, "stop", []),
    ],
)
def test_only_complete_replies_are_returned(server, content, finish_reason, expected):
    server.respond = lambda request: build_completion(content, finish_reason=finish_reason)
    assert sample_replies(server.client) == expected


def test_a_model_that_never_completes_a_reply_is_an_error(server):
    server.respond = lambda request: build_completion(*["Hm"] * 24, finish_reason="length")
    with pytest.raises(ServerError, match="empty or cut off"):
        sample_replies(server.client, 24)


def test_a_busy_server_is_retried_after_the_delay_that_it_gives(server, delays):
    responses = [
        (429, {}, ("Retry-After", "7")),
        (503, {}),
        (503, {}, ("Retry-After", formatdate(0, usegmt=True))),
        build_completion("A."),
    ]
    server.respond = lambda request: responses.pop(0)
    assert (sample_replies(server.client), delays) == (["A."], [7, 2, 0])


@pytest.mark.parametrize(("retry_after", "expected"), [("soon", [1, 2, 4, 8, 16]), ("3600", [])])
def test_retries_are_bounded(server, delays, retry_after, expected):
    server.respond = lambda request: (429, {"detail": "No quota."}, ("Retry-After", retry_after))
    with pytest.raises(ServerError, match=r"429.*No quota"):
        sample_replies(server.client)
    assert delays == expected


def test_the_message_of_the_server_is_short_printable_and_has_no_key(server, monkeypatch):
    monkeypatch.setenv(API_KEY_VARIABLE, "key-123")
    server.respond = lambda request: (401, "Bad key-123\x1b[2J\n\u202e".encode() + b"x" * 9000)
    with pytest.raises(ServerError, match="Bad") as error:
        sample_replies(server.client)
    message = str(error.value)
    assert message.isprintable() and len(message) < 600 and "key-123" not in message


@pytest.mark.parametrize("body", [b"<html>", {"choices": []}, {"choices": [3]}, [], {"error": "x"}])
def test_a_response_that_is_no_completion_is_an_error(server, body):
    server.respond = lambda request: (200, body)
    with pytest.raises(ServerError, match="not a chat completion"):
        sample_replies(server.client)


def test_an_ipv6_address_without_a_port_gets_the_default_port(monkeypatch):
    """The connection is refused before a socket exists."""
    addresses = []

    def refuse_connection(address, *_):
        addresses.append(address)
        raise ConnectionRefusedError

    monkeypatch.setattr(socket, "create_connection", refuse_connection)
    with pytest.raises(ServerError):
        sample_replies(ChatClient("http://[::1]/v1", "any"))
    assert addresses == [("::1", 80)]
