"""`roteiro rehearse`, with real threads and a real port for callbacks."""

import io
import json
from unittest.mock import Mock

import httpx2
import pytest
import yaml
from django.core.management import CommandError, call_command

from conversations.models import Turn
from plumbing.jobs.runner import Runner
from plumbing.models import Worker
from tests.support.peers import Answer
from tests.workbench.configuration.commands import dump, load, refusal, writes_of
from tests.workbench.rehearsals.helpers import edit, publish_by_api

pytestmark = pytest.mark.one_database

REHEARSAL = {
    "slug": "deposit",
    "name": "Sinal",
    "inbox": "hotel",
    "messages": ["quero reservar"],
    "scenario": "booking",
    "tools": ["faq_lookup"],
    "says": ["R$ 90"],
    "never_says": ["grátis"],
    "hands_off": "never",
}


@pytest.fixture
def clock():
    """The runner's threads need time to pass."""
    return Mock()


def rehearse(*words):
    try:
        call_command("rehearse", *words, stdout=(printed := io.StringIO()))
    except SystemExit as exit:
        return exit.code, printed.getvalue()
    return 0, printed.getvalue()


def recite_the_instructions(request):
    turn = request.json
    with httpx2.Client(headers={"Authorization": f"Bearer {turn['token']}"}, trust_env=False) as client:
        client.post(f"{turn['tools_url']}/faq_lookup", json={"arguments": {"query": "sinal"}}).raise_for_status()
        price = "R$ 90" if "R$ 90" in turn["instructions"] else "R$ 70"
        client.post(turn["reply_url"], json={"type": "reply", "text": f"São {price}."}).raise_for_status()
        assert client.get(turn["reply_url"].partition("/api/")[0] + "/admin/").status_code == 503


@pytest.mark.django_db(transaction=True)
def test_with_no_server_it_takes_callbacks_and_leaves_customers_alone(hotel, settings):
    settings.PUBLIC_URL, settings.ALLOWED_HOSTS = "", ["testserver"]  # Put back afterwards.
    with pytest.raises(CommandError, match="no rehearsal to run"):
        rehearse()
    with pytest.raises(CommandError, match=r'no scenario "bookin".*booking'):
        rehearse("bookin")

    load({"format": 1, "rehearsals": [REHEARSAL]})
    hotel.agent.otherwise = recite_the_instructions
    hotel.chat().post("Sou um cliente de verdade")
    edit("booking", instructions="O sinal é de R$ 70.")
    assert rehearse() == (
        1,
        "FAILED  deposit (hotel, draft of booking)\n"
        "        Should say “R$ 90”, but did not.\n"
        "          customer: quero reservar\n"
        "          live:     São R$ 90.\n"
        "          draft:    São R$ 70.\n"
        "0 passed, 1 failed, 0 not run.\n",
    )
    status, printed = rehearse("booking", "--inbox", "hotel", "--live", "--json")
    assert (status, json.loads(printed)["passed"]) == (0, 1)
    assert not Turn.objects.filter(conversation__is_trial=False).exists()
    assert not Worker.objects.exists()


def test_rehearsals_load_and_dump(hotel):
    load({"format": 1, "rehearsals": [REHEARSAL]})
    dumped = yaml.safe_load(dump())["rehearsals"]
    assert dumped == [REHEARSAL]
    assert writes_of(lambda: load({"format": 1, "rehearsals": dumped})) == []
    problems = refusal({"format": 1, "rehearsals": [{"slug": "x", "inbox": "hotel"}, REHEARSAL | {"messages": []}]})
    assert [problem.split(": ")[1] for problem in problems] == ["messages", "messages"]


@pytest.mark.django_db(transaction=True)
def test_beside_a_worker_the_command_and_the_api_wait_for_it(hotel):
    load({"format": 1, "rehearsals": [REHEARSAL | {"tools": []}]})
    hotel.agent.otherwise = Answer(200, {"type": "reply", "text": "São R$ 90."})
    edit("booking", description="Reservas")
    (worker := Runner()).start()
    try:
        assert publish_by_api(hotel, "booking").data["version"] == 2
        assert rehearse() == (0, "passed  deposit (hotel, live)\n1 passed, 0 failed, 0 not run.\n")
    finally:
        worker.stop(grace_seconds=5)
