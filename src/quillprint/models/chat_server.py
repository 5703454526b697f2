"""A client of an OpenAI-compatible chat server, which sends text only to confirmed hosts."""

import ipaddress
import json
import os
import re
import time
from collections.abc import Collection, Mapping, Sequence
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from typing import Any, NamedTuple
from urllib.parse import SplitResult, urlsplit

from quillprint.runtime.errors import OptionError, QuillprintError
from quillprint.runtime.messages import OptionRef

type ChatMessages = Sequence[Mapping[str, str]]

API_KEY_VARIABLE = "QUILLPRINT_SERVER_KEY"
OLLAMA_CLOUD_HOST = "ollama.com"
_CLOUD_MODEL_TAG = re.compile(r"[:-]cloud\s*(?:[:@]|$)", re.IGNORECASE)
_TIMEOUT_SECONDS, _MAX_RESPONSE_BYTES = 300, 1_000_000
_MAX_MESSAGE_LENGTH = 300
_RETRIED_STATUSES = (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.SERVICE_UNAVAILABLE)
_MAX_RETRIES, _MAX_RETRY_DELAY_SECONDS = 5, 60
_INVALID_REQUEST_STATUSES = (HTTPStatus.BAD_REQUEST, HTTPStatus.UNPROCESSABLE_CONTENT)
# No field is standard: Ollama and OpenAI read the first, vLLM and llama.cpp the second.
_NO_REASONING_FIELDS: dict[str, object] = {
    "reasoning_effort": "none",
    "chat_template_kwargs": {"enable_thinking": False},
}
_OPTIONAL_FIELDS = ("n", *_NO_REASONING_FIELDS, "seed", "temperature")  # the least useful first
_INCOMPLETE_FINISH_REASONS = ("length", "model_length", "content_filter", "abort", "error")
_MAX_INITIAL_FAILURES = 24


class _Response(NamedTuple):
    status: int
    body: bytes
    retry_after: str


class ServerError(QuillprintError):
    """The server cannot be reached, or its response is not a chat completion."""


class ChatClient:
    """One model on one server. Creating a client opens no connection.

    Hosts are compared as written and never resolved, because a DNS query discloses the name.

    Args:
        url: The server's base URL, such as ``http://localhost:11434/v1``.
        model: The name of the model on that server.
        send_to: The hosts other than loopback that may receive text, separated by commas.

    Raises:
        OptionError: If ``url`` is malformed, or text would reach a host not in ``send_to``.
    """

    def __init__(self, url: str, model: str, send_to: str | None = None) -> None:
        self.model, self._url = model, _parse_url(url)
        self.host = host = self._url.hostname or ""
        self._path = (self._url.path.rstrip("/") or "/v1").removesuffix("/chat/completions")
        self._rejected_fields: frozenset[str] = frozenset()
        self._reply_count, self._has_usable_reply = 0, False
        confirmed_hosts = {name.strip().strip("[]").lower() for name in (send_to or "").split(",")}
        if not _is_loopback(host) and host not in confirmed_hosts:
            raise OptionError(
                t"{host} is not this machine, and it would be sent sentences of your draft. Use a "
                t"server on localhost or, if you trust that one, confirm with "
                t"{OptionRef('send_to', host)}."
            )
        if _CLOUD_MODEL_TAG.search(model) and OLLAMA_CLOUD_HOST not in confirmed_hosts:
            hosts = OLLAMA_CLOUD_HOST if _is_loopback(host) else f"{host},{OLLAMA_CLOUD_HOST}"
            raise OptionError(
                t"{model} is a cloud model: Ollama would forward sentences of your draft from "
                t"{host} to {OLLAMA_CLOUD_HOST}. Use a local model or, if you trust "
                t"{OLLAMA_CLOUD_HOST}, confirm with {OptionRef('send_to', hosts)}."
            )

    def sample_replies(
        self, messages: ChatMessages, *, count: int, max_tokens: int, temperature: float, seed: int
    ) -> list[str]:
        """Return up to ``count`` distinct replies to ``messages``, without their reasoning.

        A reply that is empty or was cut off at ``max_tokens`` is omitted.

        Raises:
            ServerError: If a request fails, or the model has only ever sent unusable replies.
        """
        count = count if temperature else 1
        replies: list[str] = []
        while len(replies) < count:  # many servers ignore "n"
            fields = {"max_tokens": max_tokens, "temperature": temperature, **_NO_REASONING_FIELDS}
            fields["seed"] = seed + len(replies)
            if count - len(replies) > 1:
                fields["n"] = count - len(replies)
            replies += self._request_replies(messages, fields)
        self._reply_count += len(replies)
        self._has_usable_reply |= any(replies)
        if not self._has_usable_reply and self._reply_count >= _MAX_INITIAL_FAILURES:
            raise ServerError(
                f"All {self._reply_count} replies of {self.model} on {self.host} were empty or cut "
                "off at the token limit. Turn its reasoning off, or use another model."
            )
        return list(dict.fromkeys(filter(None, replies[:count])))

    def _request_replies(self, messages: ChatMessages, fields: Mapping[str, object]) -> list[str]:
        """Return at least one reply, "" if unusable. Fields that the server rejects are dropped."""
        rejected = self._rejected_fields
        while True:
            body = {name: value for name, value in fields.items() if name not in rejected}
            if "max_tokens" in rejected:
                body["max_completion_tokens"] = fields["max_tokens"]
            response = self._post_with_retries({"model": self.model, **body, "messages": messages})
            if response.status == HTTPStatus.OK:
                break
            message = _read_error_message(response.body)
            if response.status not in _INVALID_REQUEST_STATUSES or not (
                names := _select_rejected_fields(message, body.keys())
            ):
                raise self._build_error(f"it answered with status {response.status}", message)
            rejected = rejected | names
        self._rejected_fields = rejected
        try:
            first, *others = json.loads(response.body)["choices"]
            return [_read_reply(choice) for choice in (first, *others)]
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            message = _read_error_message(response.body)
            raise self._build_error("its response is not a chat completion", message) from error

    def _post_with_retries(self, body: Mapping[str, object]) -> _Response:
        for attempt in range(_MAX_RETRIES):
            response = self._post_json(body)
            delay = _parse_retry_after(response.retry_after, default=2.0**attempt)
            if response.status not in _RETRIED_STATUSES or delay > _MAX_RETRY_DELAY_SECONDS:
                return response
            time.sleep(delay)
        return self._post_json(body)

    def _post_json(self, body: Mapping[str, object]) -> _Response:
        # http.client follows no redirect and uses no proxy, so the text reaches no other host.
        connection_class = HTTPSConnection if self._url.scheme == "https" else HTTPConnection
        # Without a port, http.client would take the last group of an IPv6 address for one.
        port = self._url.port or connection_class.default_port
        connection = connection_class(self.host, port, timeout=_TIMEOUT_SECONDS)
        headers = {"Content-Type": "application/json"}
        if api_key := os.environ.get(API_KEY_VARIABLE, "").strip():
            headers["Authorization"] = f"Bearer {api_key}"
        try:
            connection.request("POST", f"{self._path}/chat/completions", json.dumps(body), headers)
            response = connection.getresponse()
            retry_after = response.getheader("Retry-After", "")
            return _Response(response.status, response.read(_MAX_RESPONSE_BYTES), retry_after)
        except (OSError, HTTPException) as error:
            raise self._build_error(_sanitize_text(str(error))) from error
        except ValueError:  # its message would quote the key
            raise self._build_error(f"its path or {API_KEY_VARIABLE} is malformed") from None
        finally:
            connection.close()

    def _build_error(self, cause: str, server_message: str = "") -> ServerError:
        quoted_message = f" (“{_sanitize_text(server_message)}”)" if server_message.strip() else ""
        return ServerError(
            f"The request to {self.host} failed: {cause}{quoted_message}. Check that the server is "
            f"running, offers OpenAI's protocol at {self._path}, and has the model {self.model}."
        )


def _read_reply(choice: Any) -> str:
    """Return the text of a completion's ``choice``, or "" if it is incomplete."""
    if choice.get("finish_reason") in _INCOMPLETE_FINISH_REASONS:
        return ""
    content = choice["message"].get("content") or ""
    if isinstance(content, list):
        content = "".join(part["text"] for part in content if part["type"] == "text")
    reply = content.rpartition("</think>")[2].strip()
    return "" if "<think>" in reply else reply


def _read_error_message(body: bytes) -> str:
    """Return the message of an error response. Servers nest it under different keys."""
    try:
        value = json.loads(body)
    except ValueError, RecursionError:
        return body.decode(errors="replace")
    for key in ("error", "detail", "message"):
        if isinstance(value, dict) and value.get(key):
            value = value[key]
    return value if isinstance(value, str) else json.dumps(value)


def _select_rejected_fields(message: str, sent_fields: Collection[str]) -> set[str]:
    """Return the optional fields that ``message`` names, or else the least useful one."""
    optional = [name for name in _OPTIONAL_FIELDS if name in sent_fields]
    named = {name for name in optional if re.search(rf"(?<!\\)\b{name}\b", message)}
    if "max_tokens" in sent_fields and "max_completion_tokens" in message:
        named.add("max_tokens")
    return named or set(optional[:1])


def _parse_retry_after(header: str, default: float) -> float:
    """Return the delay in seconds that ``header`` gives, as a number or as a date."""
    if re.fullmatch(r"[0-9]+(?:\.[0-9]+)?", header):
        return float(header)
    try:
        return max(parsedate_to_datetime(header).timestamp() - time.time(), 0)
    except ValueError, OverflowError:
        return default


def _sanitize_text(text: str) -> str:
    """Return one short line of printable characters, without the API key."""
    if api_key := os.environ.get(API_KEY_VARIABLE, "").strip():
        text = text.replace(api_key, API_KEY_VARIABLE)
    line = "".join(filter(str.isprintable, " ".join(text.split())))
    return line if len(line) <= _MAX_MESSAGE_LENGTH else f"{line[:_MAX_MESSAGE_LENGTH]}…"


def _parse_url(url: str) -> SplitResult:
    try:
        parts = urlsplit(url)
        _ = parts.port  # raises ValueError unless the port is a valid number
        if parts.hostname and parts.scheme in ("http", "https"):
            return parts
    except ValueError:
        pass
    # The value is not quoted, because it may hold a password.
    raise OptionError(
        t"{OptionRef('server')} is not a server's address. Give one like http://localhost:11434/v1."
    )


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
