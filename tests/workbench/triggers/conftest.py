import json

import pytest
from django.utils import timezone

from conversations.models import Conversation, Message
from scenarios.llm import client
from scenarios.models import Provider
from tests.conversations.agents.conftest import API_KEY
from tests.support.hotel import make_scenario
from tests.support.peers import completion, running_peer, unexpected


@pytest.fixture
def model(hotel):
    """The default provider. The hotel's own agent is a webhook, so it names none."""
    client.known_workarounds.clear()  # Ports are reused.
    with running_peer() as peer:
        peer.otherwise = unexpected
        Provider.objects.create(slug="main", name="Main", base_url=f"{peer.url}/v1", model="big", api_key=API_KEY)
        yield peer


@pytest.fixture
def parking(hotel):
    scenario = make_scenario(
        "parking",
        name="Estacionamento",
        description="Quem chega de carro.",
        instructions="O manobrista guarda a chave.",
        keywords=["vaga", "self-park"],
        exclusions=["emprego"],
        examples=["Oi, tem garagem coberta?", "Queria reservar as garagens, por favor"],
    )
    hotel.inbox.scenarios.add(scenario)
    return scenario


def ideas(keywords=(), examples=()):
    return completion(json.dumps({"keywords": keywords, "examples": examples}))


def history(inbox, *texts, role="customer", is_trial=False):
    now = timezone.now()
    times = dict.fromkeys(["state_since", "created_at", "last_message_at"], now)
    name = f"c{Conversation.with_trials.count()}"
    conversation = Conversation.objects.create(inbox=inbox, external_id=name, is_trial=is_trial, **times)
    Message.objects.bulk_create(
        Message(conversation=conversation, role=role, status="received", text=text, created_at=now) for text in texts
    )
