"""How a policy changes what becomes of a reply."""

from dataclasses import replace

import pytest

from conversations.models import Alarm
from guardrails.guards import GUARDS
from guardrails.models import Policy
from tests.support.hotel import make_scenario
from tests.support.peers import Answer

pytestmark = pytest.mark.one_database

INVENTED = "A diária é R$ 199."
STATUS_LINE = "⏳ Retrying in 4.1s (attempt 2/3)..."


def with_policy(hotel, text="quanto é a diária?", **fields):
    hotel.configure(policy=Policy.objects.create(slug="house", name="House", **fields))
    chat = hotel.chat()
    chat.say(text)
    return chat


def findings(chat):
    attempts = chat.record["turns"][-1]["attempts"]
    return [(finding["guard"], finding["effect"]) for attempt in attempts for finding in attempt["findings"]]


@pytest.mark.parametrize(("mode", "recorded"), [("watch", [("grounding", "note")]), ("off", [])])
def test_a_guard_that_does_not_enforce_lets_the_reply_through(hotel, mode, recorded):
    chat = with_policy(hotel, modes={"grounding": mode})
    assert (chat.reply(INVENTED), chat.heard(), findings(chat)) == ("accepted", [INVENTED], recorded)


@pytest.mark.parametrize("retries", [0, 2])
def test_the_number_of_retries_is_a_setting(hotel, retries):
    chat = with_policy(hotel, retries=retries)
    assert [chat.reply(INVENTED) for _ in range(retries + 1)] == ["retry"] * retries + ["escalated"]
    assert (chat.heard(), chat.status) == ([], ("triage", "ungrounded"))


def test_the_last_held_reply_can_be_sent_and_flagged(hotel):
    chat = with_policy(hotel, after_last_retry="send")
    assert [chat.reply(INVENTED), chat.reply(INVENTED)] == ["retry", "accepted"]
    record = chat.record
    assert (chat.heard(), record["state"], record["labels"]) == ([INVENTED], "bot", ["revisar_resposta"])
    assert [attempt["status"] for attempt in record["turns"][0]["attempts"]] == ["held", "flagged"]
    assert "199" in record["notes"][0]["text"]


def test_a_guard_that_crashes_holds_the_reply_whatever_the_policy_and_raises_an_alarm(hotel, monkeypatch):
    monkeypatch.setitem(GUARDS, "leak", replace(GUARDS["leak"], check=lambda review: [1 / 0]))
    chat = with_policy(hotel, after_last_retry="send")
    assert (chat.reply("Olá!"), chat.heard(), chat.status) == ("escalated", [], ("triage", "internal_error"))
    assert Alarm.objects.get().subject == "leak"


def test_in_strict_mode_only_this_turn_s_lookups_are_evidence(hotel):
    chat = with_policy(hotel, "quero reservar", strict=True)
    assert chat.reply("O sinal é de R$ 90.") == "retry"
    assert "in this turn" in chat.turn["correction"]
    chat.tool("faq_lookup", query="quanto custa a diária")
    assert chat.reply("A diária custa R$ 240.") == "accepted"
    chat.say("quanto mesmo?")
    assert chat.reply("São R$ 240 por noite.") == "retry"


def test_a_forbidden_phrase_is_corrected_without_a_demand_to_look_anything_up(hotel):
    chat = with_policy(hotel, forbidden_phrases=["meu bem"])
    assert chat.reply("Claro, MEU BEM!") == "retry"
    assert "meu bem" in chat.turn["correction"].lower()
    assert "faq_lookup" not in chat.turn["correction"]
    chat.reply("Pois não, meu bem.")
    assert chat.status == ("triage", "reply_held")


def test_a_scenario_s_policy_replaces_the_inbox_s_once_it_is_published(hotel):
    relaxed = Policy.objects.create(slug="relaxed", name="Relaxed", modes={"grounding": "off"})
    hotel.inbox.scenarios.filter(slug="booking").update(policy=relaxed)
    assert with_policy(hotel, "quero reservar", retries=0).reply(INVENTED) == "escalated"

    assert hotel.api("scenarios/booking/publish", {}).json()["policy"] == "relaxed"
    booking, other = hotel.chat(), hotel.chat()
    booking.say("quero reservar")
    other.say("oi")
    assert (booking.reply(INVENTED), other.reply(INVENTED)) == ("accepted", "escalated")


@pytest.mark.parametrize(("answer", "notice"), [("handoff", "Já chamo a Rita."), ("error", "Tive um problema.")])
def test_the_notices_are_the_policy_s_own_and_a_scenario_without_any_uses_the_inbox_s(hotel, answer, notice):
    hotel.configure(default_scenario=make_scenario("quiet", policy=Policy.objects.create(slug="plain", name="Plain")))
    chat = with_policy(hotel, handoff_notice="Já chamo a Rita.", failure_notice="Tive um problema.")
    chat.reply(type=answer)
    assert chat.heard("system") == [notice]


def test_the_first_repeat_can_be_sent_and_bring_a_person(hotel):
    question = "Para qual data você gostaria de fazer a reserva?"
    chat = with_policy(hotel, "quero um quarto", first_repeat="send_and_call")
    chat.reply(question)
    chat.say("já falei que é sexta")
    assert (chat.reply(question), chat.status) == ("escalated", ("triage", "loop"))
    assert (chat.heard(), len(chat.heard("system"))) == ([question] * 2, 1)


def test_a_status_line_is_dropped_and_the_attempt_stays_open(hotel):
    hotel.agent.script = [Answer(200, {"type": "reply", "text": STATUS_LINE})]
    chat = hotel.chat()
    chat.say("oi")
    assert [chat.reply(STATUS_LINE), chat.reply("Olá!")] == ["accepted", "accepted"]
    assert (chat.heard(), len(chat.dispatches), findings(chat)) == (["Olá!"], 1, [("machine_text", "drop")] * 2)


def test_status_lines_alone_end_in_a_time_out(hotel):
    chat = hotel.chat()
    chat.say("oi")
    chat.reply(STATUS_LINE)
    hotel.wait(41)
    assert (chat.heard(), chat.status) == ([], ("triage", "timeout"))


@pytest.mark.parametrize(
    ("reply", "guard"),
    [
        ("<think>que cliente chato</think>Olá!", "machine_text"),
        ("Aceitamos animais de qualquer porte.", "rules"),
        ("Pronto, cancelei a sua reserva.", "actions"),
        ("Nosso telefone é (12) 5555-0190.", "grounding"),
    ],
)
def test_live_replies_meet_every_guard(hotel, reply, guard):
    chat = hotel.chat()
    chat.say("oi")
    chat.tool("add_label", label="reserva cancelada")
    assert (chat.reply(reply), findings(chat)) == ("retry", [(guard, "retry")])


def test_each_value_that_passes_is_stored_with_its_source(hotel):
    chat = hotel.chat()
    chat.say("quero reservar para amanhã")
    chat.tool("faq_lookup", query="quanto custa a diária")
    text = "Para 13/03 a diária é R$ 240, com sinal de R$ 90."
    assert chat.reply(text) == "accepted"
    sources = chat.record["turns"][0]["attempts"][0]["sources"]
    origins = {text[source["start"] : source["end"]]: source["origin"] for source in sources}
    assert (origins["R$ 240"], origins["R$ 90"], origins["13/03"] in ("calendar", "customer")) == (
        "tool",
        "instructions",
        True,
    )


def test_what_the_inbox_forbids_stays_forbidden_in_a_scenario_with_its_own_policy(hotel):
    hotel.configure(default_scenario=make_scenario("quiet", policy=Policy.objects.create(slug="plain", name="Plain")))
    assert with_policy(hotel, forbidden_phrases=["meu bem"], retries=0).reply("Claro, meu bem!") == "retry"
