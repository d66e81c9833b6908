"""What repeats in prompts is stored once, and every prompt reads back as it was sent."""

import json
import random
from functools import partial
from importlib import import_module

import pytest
from django.apps import apps
from django.db import connection
from django.db.models import TextField
from django.db.models.functions import Cast
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from conversations.agents.base import Reply, ReplyType
from conversations.engine.replies import submit_reply
from conversations.models import Attempt, PromptPiece
from conversations.models.prompt import used_piece_ids
from conversations.prompts import storage
from conversations.prompts.packing import as_fragment, pack, unpack
from tests.conversations.agents.conftest import model  # noqa: F401
from tests.conversations.engine.test_races import at_once
from tests.scenarios.knowledge.helpers import make_table
from tests.support.hotel import make_knowledge, make_scenario
from tests.support.peers import Answer, completion
from tests.workbench.privacy.helpers import BRUNO, DAY, ZELIA, erase, tables_holding
from workbench.privacy.retention import apply_retention

INSTRUCTIONS = "Atenda {{ customer_name }} com calma, em {{ today }}. " + "Seja gentil com cada hóspede.\n" * 665
_chance = random.Random(1)
WORDS = ["".join(_chance.choices("aeioubcdlmnprst", k=_chance.randint(2, 7))) for _ in range(900)]


def prose(chance, words):
    return " ".join(chance.choices(WORDS, k=words))


def database_bytes():
    """In every table and index. Whole pages are too coarse for a few turns; their empty parts add about a tenth."""
    with connection.cursor() as cursor:
        return cursor.execute("SELECT sum(pgsize - unused) FROM dbstat").fetchone()[0]


def shared_texts():
    return "".join(PromptPiece.objects.filter(conversation=None).values_list("text", flat=True))


@pytest.fixture
def long_scenario(hotel):
    tools = ["faq_lookup", "table_lookup", "handoff", "add_label"]
    hotel.configure(default_scenario=make_scenario("long", instructions=INSTRUCTIONS, tools=tools))


TEXT = st.text(st.one_of(st.sampled_from('~^{}\n"\\\0\1n0'), st.characters()), max_size=60)
JSON = st.recursive(TEXT | st.integers() | st.none(), lambda inner: st.lists(inner) | st.dictionaries(TEXT, inner))


@given(st.dictionaries(TEXT, JSON, max_size=3), st.lists(TEXT, max_size=3))
def test_any_prompt_reads_back_and_shares_only_what_it_was_told_to(prompt, texts):
    prompt |= {"text": "".join(texts) * 2, "history": [f"{number} ~^ {texts}" for number in range(30)]}
    shared = [as_fragment(text) for text in texts]
    packed, pieces = pack(prompt, 1, shared)
    assert unpack(packed, {piece.id: piece.text for piece in pieces}) == json.loads(json.dumps(prompt))
    assert {piece.text for piece in pieces if piece.conversation_id is None} <= set(shared)


@pytest.mark.one_database
@pytest.mark.parametrize("case", ["articles", "rows", "passages", "webhook", "hermes", "captain"])
def test_a_turn_takes_under_5_kb_however_long_its_history(hotel, model, long_scenario, case):  # noqa: F811
    chance = random.Random(2)
    articles = {f"{prose(chance, 4)}?": prose(chance, 75) for _ in range({"articles": 55, "passages": 80}.get(case, 0))}
    hotel.inbox.knowledge.add(base := make_knowledge("more", articles))
    if case == "rows":
        make_table(base, "Bar", ["Item", "Sabor"], *((f"{word} da casa", "doce") for word in WORDS))
    model.otherwise = lambda request: completion(prose(chance, 25))
    if case in ("webhook", "hermes", "captain"):
        hotel.configure_agent(kind=case, transport="webhook")
        hotel.agent.otherwise = Answer(202, {"status": "accepted"})

    def play(chat, turns):
        for _ in range(turns):
            hotel.skip(100)
            chat.say(prose(chance, 12))
            if (attempt := Attempt.objects.latest("pk")).is_open:
                submit_reply(attempt, Reply(ReplyType.REPLY, prose(chance, 25)), now=timezone.now())
                hotel.wait()

    play(chat := hotel.chat(), 21)  # Which fills the history that an agent is told.
    before = database_bytes()
    play(chat, 15)
    each = (database_bytes() - before) / 15
    last = Attempt.objects.latest("pk")
    assert len(chat.heard()) == 36
    assert len(json.dumps(last.prompt)) > (25_000 if case in ("webhook", "hermes", "captain") else 40_000)
    assert each < 5000


def test_a_prompt_is_read_as_it_was_sent_after_the_knowledge_has_changed(hotel, model, long_scenario):  # noqa: F811
    model.otherwise = completion("Olá!")
    for text in ("oi ~ tudo bem?", 'e {"isto"}\n{"aqui"}?'):
        hotel.chat().say(text)
        hotel.skip(60)
        hotel.inbox.knowledge.get().articles.create(question=text, answer="Sim.")
    sent = [{key: request.json[key] for key in ("messages", "tools")} for request in model.requests]
    assert [attempt.prompt for attempt in Attempt.objects.all()] == sent
    assert shared_texts().count("Seja gentil") == 665


def test_retention_leaves_a_long_history_readable_and_no_piece_that_is_not_used(hotel, long_scenario):
    chat, chance = hotel.chat(id="long"), random.Random(3)
    for number in range(16):
        hotel.skip(2 * DAY if number == 4 else 100)
        chat.say(f"{prose(chance, 9)} {'zqxjkw' * (number < 4)}", id=str(number))
        chat.reply(prose(chance, 9))
    shared = shared_texts()
    hotel.configure(retention_days=1)
    apply_retention(hotel.inbox, now=timezone.now())

    assert tables_holding() == set()
    assert Attempt.objects.latest("pk").prompt["history"][8:] == chat.turn["history"][8:]
    stored = list(Attempt.objects.values_list("prompt", flat=True))
    assert shared_texts() == shared
    assert set(PromptPiece.objects.exclude(conversation=None).values_list("pk", flat=True)) <= used_piece_ids(stored)


def test_a_prompt_is_stored_with_at_most_one_more_query_than_its_row(hotel):
    hotel.chat().say("oi")
    attempt = Attempt.objects.select_related("turn").get()
    prompt = attempt.prompt
    with CaptureQueriesContext(connection) as queries:
        storage.store_prompt(attempt.pk, attempt.turn.conversation_id, prompt, shared=[], now=timezone.now())
    statements = [query for query in queries if "SAVEPOINT" not in query["sql"]]
    assert len(statements) == (1 if connection.vendor == "postgresql" else 2)


def test_saving_an_attempt_leaves_its_prompt_packed_and_its_knowledge_short(hotel):
    hotel.chat().say("oi")
    attempt, packed = Attempt.objects.get(), Attempt.objects.values_list("prompt").get()
    attempt.knowledge = record = {"at": "then", "articles": [7, 3, 4, 5], "rows": {"2": list(range(900))}}
    assert attempt.prompt["text"] == "oi"
    attempt.save()
    assert (Attempt.objects.values_list("prompt").get(), Attempt.objects.get().knowledge) == (packed, record)
    assert len(Attempt.objects.values_list(Cast("knowledge", TextField()), flat=True).get()) < 100


def test_shared_pieces_hold_nothing_personal_and_go_after_their_last_prompt(
    hotel, long_scenario, django_capture_on_commit_callbacks
):
    for sender in (ZELIA, BRUNO):
        hotel.chat().say(f"Sou {sender['name']}, e queria saber de uma coisa ou duas", sender=sender)
    assert ("zqxjkw" in shared_texts().lower(), "Bruno" in shared_texts()) == (False, False)
    brunos = Attempt.objects.latest("pk").prompt

    with django_capture_on_commit_callbacks(execute=True):
        erase(hotel, ZELIA)
    assert tables_holding() == set()
    hotel.wait(3 * DAY)
    assert Attempt.objects.get().prompt == brunos

    hotel.chat().say("Voltei", sender=BRUNO)
    with django_capture_on_commit_callbacks(execute=True):
        erase(hotel, BRUNO)
    hotel.wait(DAY)
    assert "Seja gentil" in shared_texts()  # A turn may be about to use it.
    hotel.wait(DAY)
    assert not PromptPiece.objects.exists()


def test_a_piece_that_a_turn_takes_up_during_the_sweep_stays(hotel, long_scenario, monkeypatch):
    hotel.chat().say("oi", sender=ZELIA)
    erase(hotel)
    hotel.skip(3 * DAY)

    def a_turn_after_the_reading():
        yield []
        hotel.chat().say("oi")

    monkeypatch.setattr(storage, "_every_prompt", a_turn_after_the_reading)
    storage.delete_unused_shared_pieces(now=timezone.now())
    assert Attempt.objects.get().prompt["instructions"] == hotel.agent.accepted()[-1]["instructions"]


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("kind", ["direct", "group"])
def test_a_prompt_that_is_stored_during_an_erasure_leaves_nothing(hotel, kind):
    for _ in range(4):
        chat = hotel.chat(kind=kind)
        if kind == "group":
            chat.say("bom dia", sender=BRUNO)
        chat.say("oi", sender=ZELIA, mentions_bot=True)
        prompt = {"messages": ["Uma frase longa o bastante, de zqxjkw, para ser guardada à parte"]}
        ids = (Attempt.objects.latest("pk").pk, chat.row.pk)
        store = partial(storage.store_prompt, *ids, prompt, shared=[], now=timezone.now())
        at_once(lambda store=store: [store() for _ in range(10)], partial(erase, hotel))
        store()
        assert tables_holding() == set()


def test_the_prompts_of_an_earlier_release_are_packed(hotel, long_scenario, monkeypatch):
    migration = import_module("conversations.migrations.0006_pack_prompts")
    monkeypatch.setattr(migration, "_AT_ONCE", 2)
    for sender in (ZELIA, BRUNO, BRUNO, BRUNO):
        hotel.chat().say("oi", sender=sender)
    prompts = [attempt.prompt for attempt in Attempt.objects.all()]
    prompts[0] = {
        "messages": [{"role": "system", "content": prompts[0]["instructions"]}],
        "tools": [],
    }  # With her name.
    prompts[3] = None
    for attempt, prompt in zip(Attempt.objects.all(), prompts, strict=True):
        Attempt.objects.filter(pk=attempt.pk).update(prompt=prompt)
    PromptPiece.objects.all().delete()

    migration.pack_prompts(apps, None)
    assert [attempt.prompt for attempt in Attempt.objects.all()] == prompts
    assert len(str(list(Attempt.objects.values_list("prompt")))) < 1000
    assert "".join(PromptPiece.objects.values_list("text", flat=True)).count("Seja gentil") == 665
    erase(hotel)
    assert tables_holding() == set()
