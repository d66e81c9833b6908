"""A small hotel on the real engine, with a stopped clock. Tests play its customers and its agent through the URLs."""

import json
import uuid
from datetime import timedelta
from urllib.parse import quote

from django.db.models.functions import Coalesce
from django.test import Client
from django.utils import timezone

from conversations.api_keys import create_api_key
from conversations.models import Agent, Conversation, Inbox
from plumbing.jobs.queue import claimable, run_due_jobs
from plumbing.signatures import new_secret, sign
from scenarios.models import KnowledgeBase, Scenario
from scenarios.publishing import publish

ARTICLES = {
    "Qual é a senha do Wi-Fi?": "A rede é Mirante e a senha é serra#7315.",
    "Quanto custa a diária?": "A diária custa R$ 240,00.",
    "Tem garagem?": "Temos garagem coberta.",
}


def make_scenario(slug, **fields):
    scenario = Scenario.objects.create(**{"slug": slug, "name": slug, "instructions": "Ajude o hóspede.", **fields})
    publish(scenario, now=timezone.now())
    return scenario


def make_knowledge(slug, articles):
    base = KnowledgeBase.objects.create(slug=slug, name=slug)
    for question, answer in articles.items():
        base.articles.create(question=question, answer=answer)
    return base


def make_hotel():
    """The part of the hotel that is the same in every test."""
    every_tool = ["faq_lookup", "handoff", "add_label"]
    make_scenario("general", tools=every_tool)
    make_scenario("booking", keywords=["reservar"], tools=every_tool, instructions="O sinal é de R$ 90.")
    make_scenario("internet", keywords=["wi-fi"], tools=["faq_lookup"])
    make_knowledge("hotel", ARTICLES)


def post(url, body, *, token=None, headers=None):
    headers = {**(headers or {}), **({"Authorization": f"Bearer {token}"} if token else {})}
    raw = body if isinstance(body, bytes) else json.dumps(body).encode()
    return Client().post(url, raw, content_type="application/json", headers=headers)


class Hotel:
    def __init__(self, clock, channel, agent):
        self.clock, self.channel, self.agent = clock, channel, agent
        self.key = create_api_key(name="tests")
        scenarios = Scenario.objects.in_bulk(["general", "booking", "internet"], field_name="slug")
        self.inbox = Inbox.objects.create(
            slug="hotel",
            name="Hotel Mirante",
            channel="webhook",
            language="pt",
            format="whatsapp",
            secret=new_secret(),
            delivery_url=channel.url,
            debounce_seconds=0,
            agent=Agent.objects.create(
                slug="outside", name="Outside", kind="webhook", url=agent.url, secret=new_secret(), timeout_seconds=40
            ),
            default_scenario=scenarios["general"],
        )
        self.inbox.scenarios.add(scenarios["booking"], scenarios["internet"])
        self.inbox.knowledge.add(KnowledgeBase.objects.get(slug="hotel"))

    def configure(self, **fields):
        Inbox.objects.filter(pk=self.inbox.pk).update(**fields)
        self.inbox.refresh_from_db()

    def configure_agent(self, **fields):
        Agent.objects.filter(pk=self.inbox.agent_id).update(**fields)

    def wait(self, seconds=0.0):
        """Let time pass, running each job at the moment that it falls due."""
        end = timezone.now() + timedelta(seconds=seconds)
        run_due_jobs()
        while job := claimable(end).order_by(Coalesce("leased_until", "due_at")).first():
            self.clock.move_to((job.leased_until or job.due_at) + timedelta(milliseconds=1))
            run_due_jobs()
        self.clock.move_to(max(end, timezone.now()))

    def skip(self, seconds):
        """Let time pass with nothing running, as when the server is down."""
        self.clock.shift(timedelta(seconds=seconds))

    def api(self, path, body=None):
        if body is None:
            return Client().get(f"/api/v1/{path}", headers={"Authorization": f"Bearer {self.key}"})
        return post(f"/api/v1/{path}", body, token=self.key)

    def chat(self, **options):
        return Chat(self, **options)


class Chat:
    def __init__(self, hotel, id=None, kind="direct", inbox=None):
        self.hotel, self.id, self.kind, self.inbox = hotel, id or uuid.uuid4().hex, kind, inbox or hotel.inbox
        self.path = f"inboxes/{self.inbox.slug}/conversations/{quote(self.id)}"

    def post(self, text, **fields):
        """Post a signed message and run nothing."""
        self.hotel.skip(0.002)
        message = {
            "id": uuid.uuid4().hex,
            "conversation": {"id": self.id, "kind": self.kind},
            "sender": {"id": self.id, "name": "Ana"},
            "text": text,
            **fields,
        }
        body = json.dumps(message).encode()
        headers = sign(secret=self.inbox.secret, webhook_id="w", body=body, now=timezone.now())
        return post(f"/api/v1/inboxes/{self.inbox.slug}/messages", body, headers=headers)

    def say(self, text, **fields):
        response = self.post(text, **fields)
        assert response.status_code == 202, response.json()
        self.hotel.wait()

    def staff_says(self, text):
        self.say(text, role="staff", sender={"id": "staff-phone", "name": "Rui"})

    @property
    def dispatches(self):
        return [turn for turn in self.hotel.agent.accepted() if turn["conversation"]["id"] == self.id]

    @property
    def turn(self):
        return self.dispatches[-1]

    def answer(self, text=None, *, turn=None, **fields):
        """Call back as the agent and run nothing."""
        turn = turn or self.turn
        response = post(turn["reply_url"], {"type": "reply", "text": text, **fields}, token=turn["token"])
        assert response.status_code == 200, response.json()
        return response.json()["outcome"]

    def reply(self, text=None, **fields):
        outcome = self.answer(text, **fields)
        self.hotel.wait()
        return outcome

    def tool(self, name, /, *, turn=None, **arguments):
        turn = turn or self.turn
        return post(f"{turn['tools_url']}/{name}", {"arguments": arguments}, token=turn["token"])

    def deliveries(self, type="message"):
        mine = [event for event in self.hotel.channel.accepted() if event["conversation"]["id"] == self.id]
        return [event for event in mine if event["type"] == type]

    def heard(self, author="agent"):
        return [event["text"] for event in self.deliveries() if event["author"] == author]

    def act(self, action, **body):
        self.hotel.skip(0.002)
        response = self.hotel.api(f"{self.path}/{action}", body)
        assert response.status_code < 300, response.json()
        self.hotel.wait()
        return response

    @property
    def record(self):
        return self.hotel.api(self.path).json()

    @property
    def status(self):
        record = self.record
        return record["state"], record["triage_reason"]

    @property
    def row(self):
        return Conversation.objects.get(inbox=self.inbox, external_id=self.id)
