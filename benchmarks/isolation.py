"""What one bad far end or idle clients cost other customers on a real server, and what an empty poll costs it."""

import argparse
import json
import os
import socket
import sys
import tempfile
import threading
import time
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from statistics import median
from typing import Any
from urllib.parse import urlsplit

from benchmarks.load.figure import Figure, print_figures
from benchmarks.stage.client import message, messages_path, post_signed, post_with_token, request
from benchmarks.stage.installation import Installation
from benchmarks.stage.machine import wait_for
from benchmarks.stage.postgres import running_postgres, temporary_database
from benchmarks.stage.redis import running_redis
from benchmarks.stage.stand_in import Answer, Received, completion, stand_in
from plumbing.signatures import new_secret

_SECRET = new_secret()
_LONGEST_WAIT_SECONDS = 3
_PATIENCE_SECONDS = 240
_HANGING_SECONDS = 300
_AGENT_THREADS = 32  # So that a small crowd fills the lane.
_VISITORS, _POLLS, _ROUNDS = 200, 1000, 5


@dataclass
class Site:
    """Each inbox but `healthy` and `chat` is named after the far end of its own that hangs."""

    installation: Installation
    web_pid: int = 0
    hanging: int = 0  # Requests that a far end has left unanswered.
    has_crowd: threading.Event = field(default_factory=threading.Event)
    is_over: threading.Event = field(default_factory=threading.Event)
    replied: dict[str, threading.Event] = field(default_factory=lambda: defaultdict(threading.Event))

    def post(self, inbox: str, conversation: str) -> None:
        url = self.installation.urls[0] + messages_path(inbox)
        answer = post_signed(url, message("m", conversation, "Hello"), secret=_SECRET, timeout=_PATIENCE_SECONDS)
        if answer is None or answer.status != 202:
            raise RuntimeError(f"A message was not accepted: {answer}")

    def time_a_reply(self) -> float:
        reply, began = self.replied[conversation := uuid.uuid4().hex], time.perf_counter()
        self.post("healthy", conversation)
        reply.wait(_PATIENCE_SECONDS)
        return time.perf_counter() - began

    def cpu_seconds(self) -> float:
        user, system = Path(f"/proc/{self.web_pid}/stat").read_text().rpartition(")")[2].split()[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

    def play(self, received: Received) -> Answer | None:
        if received.path.startswith("/hangs"):
            self.hanging += 1
            self.is_over.wait(_HANGING_SECONDS)
            return None
        if received.path == "/agent":
            threading.Thread(target=self._call_the_tool, args=[received.json], daemon=True).start()
        elif received.path == "/channel":
            self.replied[received.json["conversation"]["id"]].set()
        return completion("Good morning.") if received.path.startswith("/model") else Answer()

    def _call_the_tool(self, turn: dict[str, Any]) -> None:
        self.has_crowd.wait()
        post_with_token(f"{turn['tools_url']}/stock", {"arguments": {}}, token=turn["token"], timeout=_PATIENCE_SECONDS)


def _configuration(url: str) -> dict[str, Any]:
    inbox = {"agent": "good", "default_scenario": "desk", "policy": "values", "debounce_seconds": 0}
    webhook = inbox | {"channel": "webhook", "secret": _SECRET, "delivery_url": f"{url}/channel"}
    return {
        "providers": [
            {"slug": "good", "base_url": f"{url}/model", "model": "scripted"},
            {"slug": "hangs", "base_url": f"{url}/hangs", "model": "scripted"},
        ],
        "agents": [
            *({"slug": slug, "kind": "llm", "provider": slug} for slug in ("good", "hangs")),
            {"slug": "outside", "kind": "webhook", "url": f"{url}/agent", "secret": _SECRET},
        ],
        "tools": [{"slug": "stock", "description": "Lists the stock.", "method": "GET", "url": f"{url}/hangs"}],
        "policies": [{"slug": "values", "modes": {"meaning": "off"}}],
        "scenarios": [
            {"slug": "desk", "instructions": "Greet the guest."},
            {"slug": "shop", "instructions": "Look at the stock.", "tools": ["stock"]},
        ],
        "inboxes": [
            inbox | {"slug": "chat", "channel": "webchat"},
            webhook | {"slug": "healthy"},
            webhook | {"slug": "channel", "delivery_url": f"{url}/hangs"},
            webhook | {"slug": "provider", "agent": "hangs"},
            webhook | {"slug": "tool", "agent": "outside", "default_scenario": "shop"},
        ],
    }


@contextmanager
def _open_site(servers: tuple[str, str] | None) -> Iterator[Site]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="roteiro-isolation-")))
        database_url, redis_url = (
            (stack.enter_context(temporary_database(servers[0])), servers[1]) if servers else ("", "")
        )
        settings = {"ROTEIRO_AGENT_THREADS": str(_AGENT_THREADS), "ROTEIRO_PROXIES": "1"}
        site = Site(Installation(folder, database_url=database_url, redis_url=redis_url, settings=settings))
        site.installation.load(_configuration(stack.enter_context(stand_in(site.play))))
        stack.callback(site.is_over.set)
        site.web_pid = stack.enter_context(site.installation.web()).pid
        for number in range(2 if servers else 0):
            stack.enter_context(site.installation.worker(number))
        for _ in range(6):  # The first turn of each process imports the model's library.
            site.time_a_reply()
        yield site


def behind_a_hanging(far_end: str, conversations: int, site: Site) -> list[Figure]:
    for number in range(conversations):
        site.post(far_end, f"stuck-{number}")
    site.has_crowd.set()
    wait_for(lambda: site.hanging >= 16, "the far end to be called", _PATIENCE_SECONDS)
    while True:  # Only the hanging is to be timed, and not the work of taking the crowd in.
        used = site.cpu_seconds()
        time.sleep(1)
        if site.cpu_seconds() - used < 0.05:
            break
    what = f"Seconds to a reply while a {far_end} hangs on {conversations} conversations"
    return [Figure(what, site.time_a_reply(), at_most=_LONGEST_WAIT_SECONDS)]


def behind_idle_connections(site: Site) -> list[Figure]:
    address = urlsplit(site.installation.urls[0])
    with ExitStack() as stack:
        for _ in range(600):
            stack.enter_context(socket.create_connection((address.hostname, address.port or 80)))
        seconds = site.time_a_reply()
    return [Figure("Seconds to a reply behind 600 idle connections", seconds, at_most=_LONGEST_WAIT_SECONDS)]


def empty_polls(site: Site) -> list[Figure]:
    """Each visitor has an address, an answered message and a connection that stays open, as a browser's does."""
    url, path = site.installation.urls[0], "/chat/chat/messages"
    visitors = []
    for number in range(_VISITORS):
        headers = {"X-Forwarded-For": f"192.0.2.{number}"}
        issued = request("POST", f"{url}/chat/chat/visitors", b"{}", headers)
        assert issued
        headers["Authorization"] = f"Bearer {issued.json['token']}"
        request("POST", url + path, json.dumps({"id": "m", "text": "Hello"}).encode(), headers)
        visitors.append((HTTPConnection(urlsplit(url).netloc), headers))
    sent = "SELECT COUNT(*) FROM conversations_delivery WHERE status = 'sent'"
    wait_for(lambda: site.installation.query(sent)[0][0] >= _VISITORS + 6, "the replies", _PATIENCE_SECONDS)

    def poll(connection: HTTPConnection, headers: dict[str, str]) -> int:
        connection.request("GET", path, headers=headers)
        with connection.getresponse() as answer:
            answer.read()
            headers["If-None-Match"] = answer.headers["ETag"]
            return answer.status

    milliseconds = []
    with ExitStack() as stack:
        for connection, headers in visitors:
            poll(stack.enter_context(closing(connection)), headers)
        for _ in range(_ROUNDS):
            used = site.cpu_seconds()
            if (statuses := {poll(*visitors[number % _VISITORS]) for number in range(_POLLS)}) != {304}:
                raise RuntimeError(f"Polls were answered with {statuses}, so the time would mean nothing.")
            milliseconds.append((site.cpu_seconds() - used) * 1000 / _POLLS)
    return [
        Figure(f"Milliseconds of CPU for an empty poll, among {_VISITORS} visitors", median(milliseconds), at_most=2)
    ]


MEASURES: dict[str, Callable[[Site], list[Figure]]] = {
    **{f"channel-{size}": partial(behind_a_hanging, "channel", size) for size in (20, 100, 200)},
    "provider": partial(behind_a_hanging, "provider", 100),
    "tool": partial(behind_a_hanging, "tool", 60),
    "idle": behind_idle_connections,
    "poll": empty_polls,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(MEASURES))
    parser.add_argument("--several", action="store_true", help="with PostgreSQL, Redis and two workers")
    options = parser.parse_args()
    if unknown := set(options.names) - MEASURES.keys():
        parser.error(f"there is no measure called {unknown.pop()}")
    is_missed = False
    with ExitStack() as stack:
        servers = None
        if options.several:
            servers = stack.enter_context(running_postgres()).url, stack.enter_context(running_redis()).url
        for name in options.names or MEASURES:
            with _open_site(servers) as site:
                is_missed |= print_figures(MEASURES[name](site))
    sys.exit(is_missed)


if __name__ == "__main__":
    main()
