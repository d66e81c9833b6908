"""What only a browser can show: the scripts, and the layout on a phone."""

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from conversations.alarms import raise_alarm
from conversations.models import Agent, Alarm, Conversation
from guardrails.models import Policy
from plumbing.admin.display import list_url, page_url
from scenarios.models import Scenario

PASTE = """(box, text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text", text);
    box.dispatchEvent(new ClipboardEvent("paste", {clipboardData, cancelable: true}));
}"""


@pytest.fixture
def phone(browser, live_server, boss):
    context = browser.new_context(base_url=live_server.url, viewport={"width": 390, "height": 844}, locale="pt-BR")
    context.add_cookies([{"name": "sessionid", "value": boss.cookies["sessionid"].value, "url": live_server.url}])
    page, errors = context.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    context.close()
    assert errors == []


def lose_the_next_answer(phone):
    """The reply arrives, and the page hears of it neither from the answer nor from an update."""
    phone.route("**/updates/*", lambda route: route.abort())
    phone.route("**/reply/", lambda route: (route.fetch(), route.abort()), times=1)


def test_a_receptionist_answers_from_the_queue_while_the_chat_updates_itself(hotel, phone):
    chat = hotel.chat()
    chat.say("quero falar com um atendente " + "a" * 2000)
    phone.clock.install()
    phone.goto(list_url(Conversation) + "?waiting=yes")
    phone.get_by_role("link", name="Ana").click()
    phone.wait_for_load_state()
    box, send = phone.get_by_label("Responder ao cliente"), phone.get_by_role("button", name="Enviar", exact=True)
    box.fill("Oi, Ana!")
    phone.get_by_role("button", name="Assumir").click()
    expect(phone.get_by_text("A conversa é sua")).to_be_visible()

    question = phone.locator(".r-from-customer").first
    phone.get_by_role("log").evaluate("log => log.scrollBy(0, -300)")
    place = question.bounding_box()["y"]
    chat.say("alô?")
    phone.clock.fast_forward(3000)
    expect(phone.get_by_role("button", name="Novas mensagens")).to_be_visible()
    assert question.bounding_box()["y"] == pytest.approx(place, abs=1)

    lose_the_next_answer(phone)
    send.click()
    expect(phone.get_by_text("Não deu certo")).to_be_visible()
    expect(box).to_have_value("Oi, Ana!")
    send.click()
    expect(phone.locator(".r-from-staff")).to_be_in_viewport()
    expect(box).to_be_empty()
    assert phone.evaluate("document.documentElement.scrollWidth") <= 390
    hotel.wait()
    assert chat.heard("staff") == ["Oi, Ana!"]


def test_a_reply_whose_answer_was_lost_is_not_offered_again_after_a_reload(hotel, phone):
    chat = hotel.chat()
    chat.say("quero falar com um atendente")
    phone.goto(page_url(chat.row))
    box, send = phone.get_by_label("Responder ao cliente"), phone.get_by_role("button", name="Enviar", exact=True)
    lose_the_next_answer(phone)
    box.fill("Oi, <Ana>!\nPode falar. ")
    send.click()
    expect(phone.get_by_text("Não deu certo")).to_be_visible()
    phone.reload()
    expect(box).to_be_empty()

    phone.route("**/reply/", lambda route: route.abort(), times=1)  # The same words on purpose, and they do not arrive.
    box.fill("Oi, <Ana>!\nPode falar.")
    send.click()
    expect(phone.get_by_text("Não deu certo")).to_be_visible()
    phone.reload()
    send.click()
    expect(phone.locator(".r-from-staff")).to_have_count(2)


def test_typed_instructions_are_saved_after_the_sign_in_has_ended(boss, phone):
    phone.goto(page_url(Scenario.objects.get(slug="booking")))
    phone.locator("#id_instructions").fill("Pergunte a data.")
    boss.user.set_password("a new password")  # Which ends the session.
    boss.user.save()
    phone.locator("#id_name").press("Enter")
    dialog = phone.get_by_role("dialog")
    dialog.locator("[data-cancel]").click()
    expect(phone.locator("form[aria-busy]")).to_have_count(0)  # A dialog reports its closing a frame later.
    phone.locator("#id_name").press("Enter")
    dialog.locator("[name=password]").fill("wrong")
    phone.keyboard.press("Enter")
    expect(dialog.get_by_role("alert")).to_be_visible()
    dialog.locator("[name=password]").fill("a new password")
    phone.keyboard.press("Enter")
    expect(phone.get_by_text("Rascunho salvo. Ele")).to_be_visible()
    assert Scenario.objects.get(slug="booking").instructions == "Pergunte a data."


def test_alarms_leave_room_for_the_messages(hotel, phone):
    chat = hotel.chat()
    chat.say("quero falar com um atendente")
    for kind in (Alarm.Kind.CHANNEL, Alarm.Kind.AGENT, Alarm.Kind.BUG):
        raise_alarm(kind, "hotel", "", now=timezone.now())
    phone.set_viewport_size({"width": 360, "height": 640})
    phone.goto(page_url(chat.row))
    assert phone.get_by_role("log").bounding_box()["height"] > 200
    phone.locator(".r-problems summary").click()
    phone.locator(".r-problems form").first.get_by_role("button").click()
    expect(phone.locator(".r-problems form")).to_have_count(2)


def test_an_agents_form_shows_only_the_fields_of_its_kind(phone):
    phone.goto(list_url(Agent, "add"))
    phone.get_by_text("Conectar um agente próprio").click()
    phone.get_by_label("Seu próprio agente").check()
    expect(phone.locator("#id_url")).to_be_visible()
    expect(phone.locator("#id_provider")).to_be_hidden()
    phone.get_by_label("Modelo de linguagem").check()
    expect(phone.locator("#id_url")).to_be_hidden()
    expect(phone.locator("#id_provider")).to_be_visible()


def test_a_scenario_is_edited_with_chips_and_variables_and_enter_only_saves(phone):
    phone.goto(page_url(Scenario.objects.get(slug="booking")))
    phone.locator("#id_instructions").fill("Olá, ")
    phone.get_by_role("button", name="Nome do cliente").click()
    expect(phone.get_by_text("24 de 100.000 caracteres")).to_be_visible()
    phone.get_by_role("button", name="Remover reservar").click()
    phone.locator("#id_keywords").evaluate(PASTE, '"vaga", quarto;\nVAGA')
    phone.locator("#id_keywords").focus()
    phone.keyboard.insert_text("quarto\n1,5 diária")  # As a phone keyboard's clipboard does.
    expect(phone.locator(".r-chips li")).to_have_count(3)
    phone.locator("#id_keywords").fill("suíte")  # Never made into a chip.
    phone.locator("#id_name").fill("Reservas")
    phone.keyboard.press("Enter")
    expect(phone.get_by_text("Rascunho salvo. Ele")).to_be_visible()
    saved = Scenario.objects.get(slug="booking")
    assert (saved.instructions, saved.keywords) == (
        "Olá, {{ customer_name }}",
        ["vaga", "quarto", "1,5 diária", "suíte"],
    )
    assert saved.live_version.number == 1
    assert phone.evaluate("document.documentElement.scrollWidth") <= 390


def test_a_reply_is_tried_against_a_policy_before_it_is_saved(phone):
    phone.goto(list_url(Policy, "add"))
    phone.locator("#id_trial-reply").fill("Claro, meu bem!")
    phone.get_by_role("button", name="Verificar esta resposta").click()
    expect(phone.get_by_role("status")).to_contain_text("Seria enviada")

    phone.get_by_label("Frases proibidas").fill("meu bem")
    expect(phone.get_by_role("status")).to_be_empty()
    phone.get_by_role("button", name="Verificar esta resposta").click()
    expect(phone.get_by_role("status")).to_contain_text("Retida")
    assert not Policy.objects.exists()
    assert phone.evaluate("document.documentElement.scrollWidth") <= 390
