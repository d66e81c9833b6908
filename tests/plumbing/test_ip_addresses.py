"""The rules are tested as functions. The only connections here are to scripted peers on loopback."""

import gzip
import random
from ipaddress import IPv4Address

import pytest

from plumbing import http
from plumbing.ip_addresses import is_link_local, is_on_host, is_public
from tests.support.peers import Answer, running_peer


def spellings(address):
    number, (a, b, c, d) = int(address), address.packed
    pairs = f"{number >> 16:x}:{number & 0xFFFF:x}"
    return [
        *(str(address), f"{address}.", str(number), hex(number), f"0{number:o}"),
        *(
            f"{a:#x}.{b:#x}.{c:#x}.{d:#x}",
            f"0{a:o}.0{b:o}.0{c:o}.0{d:o}",
            f"{a}.{b}.{c * 256 + d}",
            f"{a}。{b}。{c}。{d}",
        ),
        *(f"::ffff:{address}", f"[::ffff:{pairs}]", f"::{address}", f"64:ff9b::{pairs}", f"2002:{pairs}::1"),
    ]


@pytest.mark.parametrize(
    ("first", "link_local", "public"),
    [("169.254.0.0", True, False), ("10.3.0.0", False, False), ("127.0.0.0", False, False), ("93.9.0.0", False, True)],
)
def test_every_spelling_of_an_address_is_judged_alike(first, link_local, public):
    chance = random.Random(7)
    for _ in range(20):
        for host in spellings(IPv4Address(first) + chance.randrange(65536)):
            assert (is_link_local(host), is_public(host)) == (link_local, public), host


@pytest.mark.parametrize("host", ["fe80::1", "[FE80::1%eth0]", "febf::2", "fd00:ec2::254"])
def test_link_local_ipv6_is_refused_even_beside_a_good_address(host):
    with pytest.raises(http.AddressRefused, match="link-local"):
        http.check_addresses(["93.9.0.1", host])


def test_what_is_not_public():
    hosts = ["::1", "::", "0.0.0.0", "fc00::1", "fec0::1", "ff0e::1", "224.0.0.1", "100.64.0.1", "example.com", ""]
    assert [host for host in [*hosts, "2606:4700::1"] if is_public(host)] == ["2606:4700::1"]


@pytest.mark.parametrize(
    ("url", "own_url", "expected"),
    [
        ("http://Chat:3000/a.ogg", "http://chat:3000", True),
        ("https://chat.example:443/a", "http://chat.example/api", True),
        ("http://chat:5432/", "http://chat:3000", False),
        ("http://chat.example.evil.example/", "http://chat.example", False),
        ("http://chat@evil.example/", "http://chat", False),
        ("http://evil.example\\@chat/", "http://chat", False),
        ("ftp://chat/", "http://chat", False),
        ("", "", False),
    ],
)
def test_the_channels_own_host(url, own_url, expected):
    assert is_on_host(url, own_url) is expected


def test_a_download_follows_redirects_on_its_own_host():
    with running_peer() as peer:
        peer.script = [Answer(302, headers={"Location": "/b"}), Answer(200, b"ogg", {"Content-Type": "Audio/Ogg; x=1"})]
        got = http.download(f"{peer.url}/a", own_url=peer.url, timeout=5, max_bytes=3)
    assert (got.body, got.content_type, peer.requests[1].path) == (b"ogg", "audio/ogg", "/b")


def test_a_download_checks_each_hop_by_what_its_name_resolves_to():
    with running_peer() as peer, running_peer() as other:
        peer.script = [Answer(302, headers={"Location": other.url.replace("127.0.0.1", "localhost")})]
        with pytest.raises(http.AddressRefused, match="neither public"):
            http.download(peer.url, own_url=peer.url, timeout=5, max_bytes=100)
    assert not other.requests


@pytest.mark.parametrize(
    ("answer", "problem"),
    [
        (Answer(302, headers={"Location": "/again"}), "redirects more than 5"),
        (Answer(200, b"x" * 101), "over 100 bytes"),
        (Answer(200, gzip.compress(b"x" * 9999), {"Content-Encoding": "gzip"}), "compressed"),
        (Answer(404), "HTTP 404"),
    ],
)
def test_a_download_that_fails_says_why(answer, problem):
    with running_peer() as peer:
        peer.otherwise = answer
        with pytest.raises(http.OutboundError, match=problem):
            http.download(peer.url, own_url=peer.url, timeout=5, max_bytes=100)


def test_a_key_with_an_accent_is_a_failed_call_and_no_crash():
    with running_peer() as peer, pytest.raises(http.OutboundError, match="header is malformed") as raised:
        http.request("GET", peer.url, headers={"Authorization": "Bearer ação"}, timeout=5)
    assert raised.value.is_permanent
