"""Rejected requests. Every request here goes to the server that these tests started."""

import asyncio
import socket
from urllib.parse import urlsplit

import httpx
import pytest

from quillprint.web.security import MAX_UPLOAD_BYTES, SecurityMiddleware


def test_the_address_is_on_loopback_and_new_at_each_start(server):
    assert urlsplit(server.address).hostname == "127.0.0.1"
    assert SecurityMiddleware(None, 80).address != SecurityMiddleware(None, 80).address


@pytest.mark.parametrize("path", ["/", "/attribute", "/static/app.css", "/wrong/", "/%C3%A9/"])
def test_a_request_without_the_token_is_refused(client, server, path):
    parts = urlsplit(server.address)
    response = client.get(f"http://{parts.netloc}{path}")
    assert response.status_code == 403
    assert "full address" in response.text
    assert parts.path.strip("/") not in response.text


@pytest.mark.parametrize("host", ["other.example", "other.example:{}", "127.0.0.1:1"])
def test_another_host_name_is_refused(client, host):
    assert client.get("", headers={"Host": host.format(client.base_url.port)}).status_code == 403


@pytest.mark.parametrize("origin", ["https://other.example", "http://127.0.0.1:1", "null"])
def test_another_site_is_refused_even_with_the_token(client, origin):
    assert client.post("stop", headers={"Origin": origin}).status_code == 403
    assert client.get("").status_code == 200


def test_localhost_is_the_app_too(client):
    host = f"localhost:{client.base_url.port}"
    assert client.get("", headers={"Host": host, "Origin": f"http://{host}"}).status_code == 200


def test_an_address_copied_without_its_last_slash_works(client, server):
    assert client.get(server.address[:-1], follow_redirects=True).url == server.address


@pytest.mark.parametrize(
    ("header", "status"),
    [(f"Content-Length: {MAX_UPLOAD_BYTES + 1}", b"413"), ("Transfer-Encoding: chunked", b"411")],
)
def test_an_oversize_upload_is_refused_before_any_of_it_is_sent(server, header, status):
    parts = urlsplit(server.address)
    with socket.create_connection((parts.hostname, parts.port), timeout=30) as connection:
        head = f"POST {parts.path}corpus/inputs/source HTTP/1.1\r\nHost: {parts.netloc}\r\n{header}"
        connection.sendall(f"{head}\r\n\r\n".encode())
        assert connection.recv(1000).split()[1] == status


def test_pages_may_load_nothing_from_outside_and_are_not_stored(client):
    headers = client.get("").headers
    assert headers["content-security-policy"].startswith("default-src 'none'; script-src 'self';")
    assert headers["cache-control"] == "no-store"
    assert "set-cookie" not in headers


def test_static_files_lead_nowhere_else(client):
    assert client.get("static/app.css").status_code == 200
    assert client.get("static/%2e%2e/security.py").status_code == 404


def fetch_all(middleware, *addresses):
    async def fetch():
        async with httpx.AsyncClient(transport=httpx.ASGITransport(middleware)) as http_client:
            return [await http_client.get(address) for address in addresses]

    return asyncio.run(fetch())


def test_the_address_that_starts_the_browser_works_once():
    middleware = SecurityMiddleware(None, 8000)
    address = middleware.create_single_use_address()
    first, second = fetch_all(middleware, address, address)
    assert first.headers["location"] == urlsplit(middleware.address).path
    assert first.headers["location"].strip("/") not in address
    assert second.status_code == 403


def test_an_internal_error_is_logged_without_its_message(caplog):
    private_text = "the writer's own words"

    async def failing_app(scope, receive, send):
        raise KeyError(private_text)

    middleware = SecurityMiddleware(failing_app, 8000)
    (response,) = fetch_all(middleware, middleware.address)
    assert response.status_code == 500
    assert "KeyError" in caplog.text
    assert private_text not in caplog.text + response.text
