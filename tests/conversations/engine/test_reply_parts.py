"""An outside agent's files, locations and choices: which it may send, and when they leave."""

import pytest
from django.urls import reverse
from django.utils import timezone

from conversations.engine.context import load_context
from conversations.models import Attempt, Turn
from guardrails.meaning.documents import build_documents, find_quotation
from guardrails.models import Policy
from scenarios.models import KnowledgeFile
from tests.support.hotel import make_knowledge, post
from tests.support.sendables import add_file, let_the_bot_send
from tests.workbench.admin.pages import words

MENU = {"type": "file", "name": "Cardápio"}
PLACE = {"type": "location", "name": "Hotel Mirante"}


@pytest.fixture
def chat(hotel):
    let_the_bot_send(hotel)
    chat = hotel.chat()
    chat.say("Oi, tudo bem?")
    return chat


def choices(*options, text="O que prefere?"):
    return {"type": "choices", "text": text, "options": list(options)}


def sent(chat):
    return [part for event in chat.deliveries() for part in event.get("parts", ())]


def act(staff, chat, action, **fields):
    url = reverse(f"admin:conversations_conversation_{action}", args=[chat.row.pk])
    page = staff.post(url, {"attempt": Attempt.objects.last().pk, **fields}, follow=True)
    chat.hotel.wait()
    return words(page)


def test_parts_in_a_reply_are_audited_sent_and_remembered(chat, client):
    assert '{"Cardápio": "Pratos do restaurante."}' in chat.turn["instructions"]
    parts = [{"type": "text", "text": "Segue o arquivo."}, MENU | {"caption": "Nosso **cardápio**"}, PLACE]
    assert chat.reply(parts=[*parts, choices("Almoço", "Jantar")]) == "accepted"

    file, place, offered = sent(chat)
    assert (chat.heard()[0], file["name"], file["caption"]) == ("Segue o arquivo.", "Cardápio.pdf", "Nosso *cardápio*")
    assert client.get(file["url"]).content.startswith(b"%PDF")
    assert (place["latitude"], place["address"], offered["options"]) == (-22.7392, "Rua Alta, 10", ["Almoço", "Jantar"])
    assert [call["tool"] for call in chat.record["tool_calls"]] == ["send_file", "send_location"]
    chat.say("Obrigada")
    for told in (chat.turn["history"][-1], chat.record["messages"][1]):
        assert [part["type"] for part in told["parts"]] == ["file", "location", "choices"]
        assert file["url"] in told["text"]
        assert told["text"].endswith("2. Jantar")


def test_a_tool_attaches_a_file_once_and_sends_nothing_itself(chat):
    assert [chat.tool("send_file", name=name).json()["ok"] for name in ("cardapio", "Cardápio.pdf")] == [True, True]
    chat.hotel.wait()
    assert chat.deliveries() == []
    assert chat.reply("Já enviei o cardápio.") == "accepted"
    assert len(sent(chat)) == 1


def test_another_inboxs_file_and_the_agents_own_coordinates_are_refused(chat):
    add_file(make_knowledge("other", {}), "Contrato")
    refusal = chat.tool("send_file", name="Contrato").json()["error"]["message"]
    assert "Cardápio" in refusal
    assert "Contrato" not in refusal + chat.turn["instructions"]
    assert chat.tool("send_location", name="Hotel Mirante", latitude=1).json()["error"]["code"] == "bad_arguments"
    assert chat.reply("Veja.", parts=[MENU, {"type": "file", "name": "Contrato"}]) == "retry"
    assert "No file has that title" in chat.turn["correction"]
    assert chat.deliveries() == []


@pytest.mark.parametrize(
    "part",
    [{"type": "location", "latitude": 1, "longitude": 2}, choices("Sim", " Sim"), {"type": "sticker"}, "Cardápio"],
)
def test_a_malformed_part_is_a_clear_error(chat, part):
    answer = post(chat.turn["reply_url"], {"type": "reply", "text": "Veja.", "parts": [part]}, token=chat.turn["token"])
    assert (answer.status_code, "parts" in answer.json()["error"]["message"]) == (400, True)


@pytest.mark.parametrize(
    "part",
    [
        MENU | {"caption": "Jantar por R$ 77,00"},
        choices("Suíte por R$ 77,00", "Outra"),
        choices("Sim", "Não", text="Sua reserva está confirmada. Algo mais?"),
    ],
)
def test_captions_and_choices_are_judged_and_a_corrected_attempt_sends_nothing(chat, part):
    assert chat.reply("Veja.", parts=[PLACE, part]) == "retry"
    assert "Attach again" in chat.turn["correction"]
    assert chat.turn["tool_results"] == []
    assert chat.reply("Como posso ajudar?") == "accepted"
    assert (chat.heard(), sent(chat)) == (["Como posso ajudar?"], [])


def test_what_staff_wrote_of_a_file_supports_its_caption(chat, boss):
    assert chat.reply(parts=[{"type": "file", "name": "Suíte", "caption": "A suíte tem 35 m²."}]) == "accepted"
    page = boss.get(reverse("admin:conversations_conversation_why", args=[chat.row.pk, Turn.objects.get().pk]))
    assert "Suíte.pdf" in words(page)
    assert "35 m² e varanda" in words(page)


def test_a_file_alone_is_a_reply(chat):
    assert chat.reply(parts=[MENU]) == "accepted"
    assert [event["text"].split("\n")[0] for event in chat.deliveries()] == ["Cardápio.pdf"]


def test_silent_and_stale_attempts_send_nothing(chat):
    chat.tool("send_file", name="Cardápio")
    chat.reply(type="silent")
    chat.say("E o jantar?")
    chat.tool("send_file", name="Cardápio")
    chat.post("Deixa pra lá")
    assert chat.reply("Veja.") == "stale"
    assert (chat.reply("Tudo bem."), sent(chat)) == ("accepted", [])


def test_a_policy_that_sends_failed_replies_sends_none_with_parts(chat, boss):
    chat.hotel.configure(policy=Policy.objects.create(slug="lax", name="Lax", retries=0, after_last_retry="send"))
    assert chat.reply("Custa R$ 77,00.", parts=[MENU]) == "escalated"
    assert "Cardápio.pdf" in words(boss.get(reverse("admin:conversations_conversation_change", args=[chat.row.pk])))
    act(boss, chat, "send_edited", text="Custa R$ 70,00.")
    assert (chat.heard("staff"), sent(chat)) == (["Custa R$ 70,00."], [])


def test_here_is_the_photo_needs_one(chat):
    assert chat.reply("Aqui está a foto da suíte.") == "retry"
    assert chat.reply("Aqui está a foto da suíte.", parts=[{"type": "file", "name": "Suíte"}]) == "accepted"


def test_the_meaning_check_can_quote_what_is_attached_but_not_a_caption(chat):
    chat.reply("Veja.", parts=[MENU | {"caption": "Feito pela nossa cozinheira"}])
    attempt = Attempt.objects.get()
    case = load_context(attempt.turn_id, now=timezone.now()).case(attempt.reply_text, attempt.parts)
    documents = build_documents(case, is_strict=True)
    assert find_quotation("Sent with this reply: Cardápio.pdf", documents).document.is_evidence
    assert find_quotation("Feito pela nossa cozinheira", documents) is None


def test_the_same_words_with_another_file_are_no_loop(chat):
    chat.reply("Aqui está o que você pediu, espero que goste.", parts=[MENU])
    chat.say("E a suíte")
    chat.reply("Aqui está o que você pediu, espero que goste.", parts=[{"type": "file", "name": "Suíte"}])
    assert not Attempt.objects.last().findings.exists()


@pytest.mark.parametrize(
    ("action", "fields", "heard"), [("approve", {}, "Veja."), ("send_edited", {"text": "Olhe."}, "Olhe.")]
)
def test_staff_see_a_drafts_parts_and_it_goes_with_them(chat, boss, action, fields, heard):
    chat.hotel.configure(mode="draft_only")
    chat.reply("Veja.", parts=[MENU | {"caption": "De hoje"}, choices("Almoço", "Jantar")])
    page = words(boss.get(reverse("admin:conversations_conversation_change", args=[chat.row.pk])))
    assert ([page.count(shown) for shown in ("Cardápio.pdf", "De hoje", "Jantar")], sent(chat)) == ([1, 1, 1], [])
    act(boss, chat, action, **fields)
    assert (chat.deliveries()[0]["text"], [part["type"] for part in sent(chat)]) == (heard, ["file", "choices"])


def test_a_draft_whose_file_was_deleted_is_not_sent(chat, boss):
    chat.hotel.configure(mode="draft_only")
    chat.reply("Veja.", parts=[MENU])
    KnowledgeFile.objects.all().delete()
    assert "replaced or removed" in act(boss, chat, "approve")
    assert (chat.deliveries(), Attempt.objects.get().sent_at) == ([], None)


@pytest.mark.parametrize("answer", ["2", "2.", "opção 2", "a 2!", "2️⃣"])
def test_a_number_picks_its_choice_for_routing_and_for_the_agent(chat, answer):
    chat.reply(parts=[choices("Usar o wi-fi", "Reservar um quarto")])
    chat.say(answer)
    assert (chat.turn["scenario"]["slug"], chat.turn["text"]) == ("booking", "Reservar um quarto")
    assert [(one["text"], one["choice"]) for one in chat.turn["messages"]] == [(answer, "Reservar um quarto")]


@pytest.mark.parametrize("answer", ["2", "4", "0", "2 adultos e 1 bebê"])
def test_a_number_that_may_mean_something_else_is_left_alone(chat, answer):
    chat.reply(parts=[choices("2 pessoas", "3 pessoas")])
    chat.say(answer)
    assert chat.turn["text"] == answer


def test_choices_lapse_once_the_bot_has_said_something_else(chat):
    chat.reply(parts=[choices("Usar o wi-fi", "Reservar um quarto")])
    chat.say("2")
    chat.reply("Para quantas pessoas?")
    chat.say("1")
    assert chat.turn["text"] == "1"


def test_offering_a_person_calls_one_only_when_it_is_picked(chat):
    assert chat.reply(parts=[choices("Cancelar reserva", "Falar com um atendente")]) == "accepted"
    chat.say("2")
    assert chat.status == ("triage", "customer_asked")
