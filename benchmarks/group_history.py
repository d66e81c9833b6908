"""A generated group with one speaker for every hundred messages, written in bulk as the engine would remember it."""

import random
import uuid
from functools import cache

from django.db import connection, transaction
from django.utils import timezone

from conversations.channels.base import Incoming
from conversations.engine.intake import accept_message
from conversations.engine.ownership import resolve
from conversations.engine.timer_job import fire_timer
from conversations.groups.speakers import record_speaker
from conversations.models import Agent, Attempt, Contact, Conversation, Inbox, Message, Speaker, Statement, Topic
from scenarios.models import Scenario
from scenarios.publishing import publish
from scenarios.text.stance import Stance, stance_of, topics_of

_NAMES = "Ana Bruno Carla Davi Elisa Fábio Gabi Hugo Iara João Kátia Lucas Marta Nuno Olga Paulo Rita Sara Téo Vera"
_THINGS = "piscina garagem academia portaria churrasqueira lavanderia quadra sauna varanda horta lixeira reforma"
_FORMS = [
    "a {} fecha cedo, e a {} continua aberta",
    "alguém sabe se a {} fica perto da {}?",
    "discordo, a {} é pior que a {}",
    "concordo, a {} e a {} precisam de pintura",
    "bom dia",
]
_FIRST = "o heliponto vai ser pintado"


@transaction.atomic
def fill_group(*, messages: int) -> Conversation:
    now, chance = timezone.now(), random.Random(1)
    scenario = Scenario.objects.create(slug="general", name="General", instructions="Ajude os moradores.")
    publish(scenario, now=now)
    agent = Agent.objects.create(slug="faq", name="FAQ", kind="faq")
    inbox = Inbox.objects.create(
        slug="building", channel="webchat", language="pt", agent=agent, default_scenario=scenario, debounce_seconds=0
    )
    group = inbox.conversations.create(
        external_id="g", kind="group", state_since=now, created_at=now, last_message_at=now
    )
    speakers = []
    for number in range(messages // 100):
        contact = Contact.objects.create(inbox=inbox, external_id=f"u{number}", created_at=now)
        speakers.append(record_speaker(group, contact, _NAMES.split()[number % 20], now=now))

    texts = [_FIRST, *(chance.choice(_FORMS).format(*chance.sample(_THINGS.split(), 2)) for _ in range(messages - 1))]
    # A few members write most of it, as in any group.
    authors = chance.choices(speakers, weights=[1 / (rank + 1) for rank in range(len(speakers))], k=messages)
    _remember(group, texts, authors)
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":  # As its autovacuum would. SQLite runs without statistics.
            cursor.execute("ANALYZE")
    return group


def ask(group: Conversation, text: str) -> Attempt:
    resolve(group.pk, now=timezone.now())
    incoming = Incoming(id=uuid.uuid4().hex, conversation_id=group.external_id, sender_id="u3", text=text)
    accept_message(group.inbox, incoming, now=timezone.now())
    fire_timer(group.pk, now=timezone.now())
    return Attempt.objects.latest("pk")


def _remember(group: Conversation, texts: list[str], authors: list[Speaker]) -> None:
    read = cache(lambda text: (stance_of(text, "pt"), topics_of(text, "pt")))
    common = {"conversation": group, "role": "customer", "status": "received", "created_at": group.created_at}
    stored = Message.objects.bulk_create(
        Message(text=text, sender=author.contact, **common) for text, author in zip(texts, authors, strict=True)
    )
    statements: list[Statement] = []
    for message, author in zip(stored, authors, strict=True):
        stance, topics = read(message.text)
        answers_id = statements[-1].pk if stance in (Stance.AGREED, Stance.DISAGREED) else None
        statements.append(
            Statement(
                message=message, conversation=group, speaker=author, stance=stance, topics=topics, answers_id=answers_id
            )
        )
    Statement.objects.bulk_create(statements)
    Topic.objects.bulk_create(
        (
            Topic(statement=one, conversation=group, speaker=one.speaker, term=term)
            for one in statements
            for term in one.topics
        ),
        batch_size=10_000,
    )
