import socket

import pytest

from plumbing import http
from plumbing.diagnostics.advice import advise, base_url_advice, not_json
from plumbing.diagnostics.public_address import Exposure, exposure_of
from tests.support.peers import Answer, running_peer

PAGE = b"<!DOCTYPE html><html><body>Sign in</body></html>"


@pytest.fixture(scope="module")
def peer():
    with running_peer() as peer:
        yield peer


def advice_for(url, timeout=5):
    with pytest.raises(http.OutboundError) as failure:
        http.request("GET", f"{url}/?key=hush", timeout=timeout)
    check = advise(failure.value, url=f"{url}/?key=hush", if_refused="Change the key.", if_missing="Add /v1.")
    assert check.level == "failed"
    assert "hush" not in check.text + check.detail
    assert "<" not in check.detail
    return check.text


@pytest.mark.parametrize(
    ("answer", "advice"),
    [
        (Answer(301, headers={"Location": "/elsewhere"}), "Use the final address"),
        (Answer(400, {"error": "no"}), "refused the request"),
        (Answer(401), "Change the key."),
        (Answer(402), "credit"),
        (Answer(403, PAGE), "login page or a firewall"),
        (Answer(404, PAGE), "Add /v1."),
        (Answer(429), "limit was reached"),
        (Answer(500), "its log"),
        (Answer(502, PAGE), "behind its proxy"),
    ],
)
def test_each_status_has_its_advice(peer, answer, advice):
    peer.script = [answer]
    assert advice in advice_for(peer.url)


def test_silence_a_closed_port_and_https_on_a_plain_port(peer):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        assert "127.0.0.1 did not answer in time" in advice_for(url, timeout=0.2)
    assert "does not speak HTTPS" in advice_for(peer.url.replace("http:", "https:"))
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        assert "refused the connection" in advice_for(f"http://127.0.0.1:{closed.getsockname()[1]}")


@pytest.mark.parametrize(
    ("stored", "advice"),
    [
        ("Could not connect: [Errno -2] Name or service not known", "The name chat.example was not found"),
        ("Could not connect: [Errno 8] nodename nor servname provided, or not known", "was not found"),
        ("Could not connect: [Errno 11001] getaddrinfo failed", "was not found"),
        ("Could not connect: [SSL: CERTIFICATE_VERIFY_FAILED] certificate has expired", "The certificate of"),
        ("Could not connect: Server disconnected without sending a response.", "http:// or https://"),
        ("The model's answer was empty.", "The model's answer was empty."),
    ],
)
def test_a_stored_error_gets_the_same_advice(stored, advice):
    assert advice in advise(stored, url="https://chat.example/in").text


def test_an_address_that_is_not_the_api():
    assert "web page" in not_json(PAGE).text
    assert "/v1" in not_json(b"pong", url="https://models.example").text
    assert "Remove /chat/completions" in base_url_advice("https://models.example/v1/chat/completions")
    assert base_url_advice("https://models.example/v1beta/openai/") == ""


@pytest.mark.parametrize(
    ("reach", "hosts"),
    [
        (Exposure.MACHINE, ["127.0.0.1:8000", "localhost", "app.localhost", "[::1]", "0.0.0.0"]),
        (Exposure.NETWORK, ["192.168.0.7", "roteiro:8000", "host.docker.internal", "desk.local", "[fd00::1]"]),
        (Exposure.INTERNET, ["bot.example.com", "localhost.example.com"]),
    ],
)
def test_how_far_an_address_reaches(reach, hosts):
    assert {exposure_of(f"http://{host}") for host in hosts} == {reach}
