import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from plumbing import shared_cache
from plumbing.shared_cache import SharedCache
from tests.connectors.webchat.visitor import Visitor

pytestmark = pytest.mark.one_database


def test_a_limit_is_counted_in_redis_and_holds_through_its_loss_and_return(hotel, redis_server, settings, monkeypatch):
    monkeypatch.setattr(shared_cache, "_PAUSE_SECONDS", 0)
    hotel.configure(channel="webchat")

    def accepted(count):
        return sum(visitor.post("Oi").status_code == 202 for _ in range(count))

    settings.CACHES = {"default": {"BACKEND": "plumbing.shared_cache.SharedCache", "LOCATION": redis_server.url}}
    visitor = Visitor(hotel)
    assert accepted(1) == 1
    with redis_server.client() as client:
        (key,) = client.keys("*chat_visitor*")
        assert 0 < client.ttl(key) <= 60
        client.incrby(key, 18)  # As another machine would.
    assert accepted(2) == 1

    redis_server.kill()
    assert accepted(21) == 20

    redis_server.start()
    assert accepted(1) == 1
    with redis_server.client() as client:
        assert client.get(key) == b"1"


def test_a_redis_that_hangs_is_waited_for_once_and_not_by_every_thread(monkeypatch):
    monkeypatch.setitem(shared_cache._REDIS_OPTIONS, "socket_timeout", 0.05)
    with socket.create_server(("127.0.0.1", 0)) as silent, ThreadPoolExecutor(4) as threads:
        url = f"redis://127.0.0.1:{silent.getsockname()[1]}/0"
        SharedCache(url, {}).set("count", 0)
        assert max(threads.map(lambda _: SharedCache(url, {}).incr("count"), range(20))) == 20
        silent.setblocking(False)
        silent.accept()[0].close()
        with pytest.raises(BlockingIOError):
            silent.accept()
