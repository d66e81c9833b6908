"""The meaning check in the real command's process."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from benchmarks.stage.checker import claims, knows_the_examination
from tests.support.machine import wait_for
from tests.support.peers import HANG, running_peer
from tests.system.conftest import answer_at_once, shop  # noqa: F401
from tests.system.test_serve import expire_leases

pytestmark = pytest.mark.one_database


@pytest.fixture
def checker(installation, shop):  # noqa: F811
    """Has passed its examination. `checks` are the other requests, which `on_check` answers."""
    with running_peer() as peer:
        peer.checks = []
        peer.otherwise = lambda request: (
            knows_the_examination(request) or peer.checks.append(request) or peer.on_check()
        )
        configuration = json.loads((installation.folder / "shop.json").read_text())
        configuration["providers"] = [{"slug": "judge", "base_url": peer.url, "model": "wise"}]
        configuration["agents"][0]["checker"] = "judge"
        (installation.folder / "shop.json").write_text(json.dumps(configuration))
        installation.run("load", "shop.json")
        installation.env["ROTEIRO_WEB_THREADS"] = "2"
        installation.serve()
        passed = "from scenarios.models import Examination as E; print([e.has_passed for e in E.objects.all()])"
        wait_for(lambda: len(peer.accepted()) == 13, "the examination")
        wait_for(lambda: "True" in installation.run("shell", "--command", passed).stdout, "its result")
        yield peer


def test_slow_checks_leave_the_web_server_its_threads_and_a_kill_in_one_loses_nothing(installation, shop, checker):  # noqa: F811
    say, channel, agent = shop
    may_answer = threading.Event()
    checker.on_check = lambda: may_answer.wait(60) and claims()

    def call_back(turn):
        headers, reply = {"Authorization": f"Bearer {turn['token']}"}, {"type": "reply", "text": "Yes."}
        return httpx2.post(turn["reply_url"], json=reply, headers=headers, timeout=60, trust_env=False).json()[
            "outcome"
        ]

    for number in range(6):
        say(f"c{number}")
    wait_for(lambda: len(agent.accepted()) == 6, "the dispatches")
    with ThreadPoolExecutor(6) as threads:
        outcomes = threads.map(call_back, agent.accepted())
        wait_for(lambda: len(checker.checks) == 6, "six checks at once")
        assert httpx2.get(f"{installation.url}/healthz", trust_env=False).status_code == 200
        may_answer.set()
        assert list(outcomes) == ["accepted"] * 6
    wait_for(lambda: len(channel.accepted()) == 6, "the replies")

    agent.otherwise, checker.on_check = answer_at_once, lambda: HANG
    say("killed")
    wait_for(lambda: len(checker.checks) == 7, "the check")
    installation.kill()
    assert len(channel.accepted()) == 6
    expire_leases(installation)
    checker.on_check = claims
    installation.serve()
    wait_for(lambda: any(event["text"] == "Hello, killed" for event in channel.accepted()), "the reply")
    assert len(checker.checks) == 8
