"""A group's memory is copied into prompts, results and findings long after the history has moved on."""

import pytest
from django.utils import timezone

from conversations.agents.text_prompt import build_text_prompt
from conversations.engine.briefing import build_briefing
from conversations.engine.context import load_context
from conversations.groups.memory_format import find_stored_memories
from conversations.models import Attempt, Speaker, ToolCall
from tests.support.hotel import make_scenario
from tests.support.peers import completion
from tests.support.sendables import let_the_bot_send
from tests.workbench.privacy.helpers import BRUNO, DAY, ZELIA, erase, save_rehearsal, tables_holding
from tests.workbench.privacy.test_retention import keep_for
from workbench.privacy import retention

LONG_REMARK = "A piscina zqxjkwassunto\u2028está gelada. " + "Muito zqxjkwlongo mesmo. " * 30


@pytest.fixture(params=["webhook", "model"])
def group(request, hotel, monkeypatch):
    """Zélia spoke long ago. Bruno's last question recalls her, and the bot looks her up."""
    monkeypatch.setattr(retention, "_FEWEST_REMEMBERED", 1)
    model = request.getfixturevalue("model") if request.param == "model" else None
    hotel.configure(default_scenario=make_scenario("group", tools=["who_said"]))
    hotel.configure_agent(history_messages=1)
    group = hotel.chat(kind="group")

    def ask(text, *, looks_up=False):
        if model:
            calls = [completion(calls=[("who_said", {"query": "piscina"})])] * looks_up
            model.script = [*calls, completion(f"Anotado: {text}")]
        group.say(text, sender=BRUNO, mentions_bot=True)
        if not model:
            assert not looks_up or group.tool("who_said", query="piscina").status_code == 200
            group.reply(f"Anotado: {text}")

    group.say(LONG_REMARK, sender={**ZELIA, "name": "Zqxjkwantiga"})
    group.say("Levo zqxjkwtoalha para a piscina", sender={**ZELIA, "name": "Zqxjkwprimeiro Souza"})
    group.say("Gosto de xadrez", sender=BRUNO)
    hotel.skip(0.75 * DAY)
    ask("tem sauna")
    ask("tem jantar")
    ask("o que falaram da piscina", looks_up=True)
    last = Attempt.objects.latest("pk")
    assert [memory["name"] for memory in find_stored_memories(last.prompt)] == ["Bruno", "Zqxjkwprimeiro Souza"]
    last.findings.create(guard="any", code="any", effect="note", start=0, end=0, details={"by": "Zqxjkwprimeiro"})
    Attempt.objects.filter(pk=last.pk).update(correction="Zqxjkwantiga wrote “Levo zqxjkwtoalha para a piscina”.")
    holders = ("speaker", "statement", "topic", "attempt", "toolcall", "finding")
    assert tables_holding() >= {f"conversations_{name}" for name in holders}
    return group


def test_erasure_leaves_nothing_of_a_speaker(hotel, group):
    erase(hotel)
    assert tables_holding() == set()
    assert [speaker.label for speaker in Speaker.objects.all()] == ["Bruno"]
    assert len(group.record["messages"]) == 7


def test_erasure_finds_their_words_in_a_reply_that_gave_them_to_another(hotel):
    group = hotel.chat(kind="group")
    group.say("Ontem vi que a piscina zqxjkwazul fecha mais cedo no inverno, que pena", sender=ZELIA)
    group.say("Gosto de xadrez", sender={"id": "caio", "name": "Caio"})
    group.say("quem falou disso?", sender=BRUNO, mentions_bot=True)
    assert group.reply("Caio disse que a piscina zqxjkwazul fecha mais cedo no inverno.") == "retry"
    assert ZELIA["name"] in group.turn["correction"]
    group.reply("Não sei dizer.")
    erase(hotel)
    assert tables_holding() == set()


def test_retention_forgets_old_speakers_and_old_topics(hotel, group):
    hotel.skip(0.5 * DAY)
    keep_for(hotel, 1)
    assert tables_holding() == tables_holding("xadrez") == set()
    assert ToolCall.objects.get().arguments == {"query": "piscina"}
    (bruno,) = find_stored_memories(Attempt.objects.latest("pk").prompt)
    assert (bruno["name"], sorted(bruno["topics"])) == ("Bruno", ["jantar", "sauna"])


@pytest.mark.parametrize("group", ["webhook"], indirect=True)
def test_the_memory_is_found_in_a_prompt_for_hermes(hotel, group):
    attempt = Attempt.objects.latest("pk")
    briefing = build_briefing(attempt, hotel.inbox.agent, load_context(attempt.turn_id, now=timezone.now()))
    attempt.prompt = {"instructions": build_text_prompt(briefing, with_token=False)}
    attempt.save()
    assert find_stored_memories(attempt.prompt) == briefing.speakers != []
    hotel.skip(0.5 * DAY)
    keep_for(hotel, 1)
    assert tables_holding() == tables_holding("xadrez") == set()


@pytest.mark.parametrize("group", ["webhook"], indirect=True)
def test_a_rehearsal_does_not_expect_the_tool_that_needs_a_group(group, boss):
    rehearsal = save_rehearsal(boss, group)
    assert (rehearsal.messages[-1], rehearsal.tools) == ("o que falaram da piscina", [])


def test_a_name_is_erased_from_the_captions_and_choices_sent_to_others(hotel):
    let_the_bot_send(hotel)
    chat = hotel.chat(kind="group")
    chat.say("Bom dia", sender=ZELIA)
    chat.say("tem cardápio?", sender=BRUNO, mentions_bot=True)
    file = {"type": "file", "name": "Cardápio", "caption": f"Para você e {ZELIA['name']}"}
    options = {"type": "choices", "text": "Quem vem?", "options": [ZELIA["name"], "Ninguém"]}
    assert chat.reply("Veja.", parts=[file, options]) == "accepted"
    chat.say("1", sender=BRUNO, mentions_bot=True)
    assert chat.reply("Certo.") == "accepted"
    erase(hotel)
    hotel.wait(5)
    assert tables_holding() == set()
    assert [part["type"] for part in chat.record["messages"][1]["parts"]] == ["file", "choices"]
