import pytest

from conversations.models import ScheduledMessage, Trial
from conversations.tools import reminder
from scenarios.models import Article, Provider
from tests.conversations.scheduled.helpers import HOUR, notes
from tests.support.hotel import make_scenario

TEXT = "Oi! Passando para lembrar: a diária custa R$ 240,00."


@pytest.fixture
def chat(hotel):
    hotel.configure(default_scenario=make_scenario("desk", tools=["faq_lookup", "schedule_reminder"]))
    chat = hotel.chat()
    chat.say("Me lembra amanhã às 9h do preço da diária?")
    chat.tool("faq_lookup", query="Quanto custa a diária?")
    return chat


def remind(chat, at="2030-03-13T09:00", text=TEXT):
    return chat.tool("schedule_reminder", at=at, text=text).json()


@pytest.mark.parametrize(
    "reply",
    [
        "Pronto, agendei um lembrete para amanhã às 9h.",
        "Combinado! Vou te lembrar amanhã às 9h.",
        "Certo, te aviso amanhã às 9h.",
        "Done, I'll remind you tomorrow at 9 am.",
    ],
)
def test_the_agent_schedules_one_and_says_so(hotel, chat, reply):
    assert remind(chat)["result"] == {"will_remind_at": "2030-03-13 09:00"}
    assert chat.reply(reply) == "accepted"
    hotel.wait(22 * HOUR)
    assert chat.heard() == [reply, TEXT]


def test_a_reminder_is_no_proof_of_a_booking(chat):
    remind(chat)
    assert chat.reply("Pronto, agendei sua consulta.") == "retry"


def test_its_text_needs_a_source_and_a_refused_one_is_none(chat):
    assert "R$ 99" in str(remind(chat, text="A diária custa R$ 99,00.")["error"])
    assert "error" in remind(chat, text="Sua reserva foi confirmada.")
    assert not ScheduledMessage.objects.exists()
    assert chat.reply("A diária custa R$ 99,00.") == "retry"


def test_it_goes_to_staff_if_its_source_has_changed(hotel, chat):
    remind(chat)
    chat.reply("Combinado!")
    hotel.wait(HOUR)
    article = Article.objects.get(question="Quanto custa a diária?")
    article.answer = "A diária custa R$ 300,00."
    article.save()
    hotel.wait(22 * HOUR)
    assert (chat.heard(), chat.status[1]) == (["Combinado!"], "reminder_not_sent")


@pytest.mark.parametrize(
    ("at", "why"),
    [
        ("2030-03-13T03:00", "08:00-21:00"),
        ("2030-03-11T09:00", "passed"),
        ("9999-12-31T23:59", "within a year"),
        ("2030-03-14", "date and time"),
        ("amanhã", "date and time"),
    ],
)
def test_a_bad_time_is_explained(chat, at, why):
    assert why in str(remind(chat, at)["error"])


def test_there_are_at_most_five_and_one_for_the_same_time_replaces(hotel, chat):
    hotel.configure_agent(max_tool_calls=20)
    assert ["result" in remind(chat, f"2030-03-13T{hour}:00") for hour in range(10, 16)] == [True] * 5 + [False]
    assert "result" in remind(chat, "2030-03-13T10:00", "Oi! Aqui está o seu lembrete.")
    assert ScheduledMessage.objects.pending().count() == 5


def test_a_trial_refuses_it(chat):
    row = chat.row
    Trial.objects.create(conversation=row)
    type(row).objects.filter(pk=row.pk).update(is_trial=True)
    assert remind(chat)["error"]["code"] == "not_in_a_trial"


def test_it_is_undone_if_the_agent_then_says_nothing(hotel, chat):
    remind(chat)
    chat.reply(type="silent", text="")
    hotel.wait(22 * HOUR)
    assert (chat.heard(), ScheduledMessage.objects.get().status) == ([], "cancelled")
    assert TEXT in notes(chat)


def test_staff_are_shown_it_if_the_agent_never_answers(hotel, chat):
    remind(chat)
    hotel.wait(600)
    assert (chat.status[0], ScheduledMessage.objects.get().status) == ("triage", "scheduled")
    assert TEXT in notes(chat)


@pytest.mark.parametrize(
    "reply", ["Pronto, mudei o lembrete para amanhã às 10h.", "Remarquei seu lembrete para amanhã às 10h."]
)
def test_the_customer_moves_it_and_gets_only_the_new_one(hotel, chat, reply):
    remind(chat)
    chat.reply("Combinado!")
    chat.say("Melhor às 10h")
    assert chat.tool("cancel_reminder", at="2030-03-13T09:00").json()["ok"]
    remind(chat, "2030-03-13T10:00")
    assert chat.reply(reply) == "accepted"
    hotel.wait(24 * HOUR)
    assert chat.heard() == ["Combinado!", reply, TEXT]


@pytest.mark.parametrize(
    ("reply", "outcome"), [("Pronto, cancelei o lembrete.", "accepted"), ("Pronto, cancelei sua reserva.", "retry")]
)
def test_cancelling_one_shows_only_that(chat, reply, outcome):
    remind(chat)
    chat.reply("Combinado!")
    chat.say("Pode cancelar")
    chat.tool("cancel_reminder", at="2030-03-13T09:00")
    assert (chat.reply(reply), ScheduledMessage.objects.get().status) == (outcome, "cancelled")


def test_it_cancels_only_its_own_and_is_told_their_times(chat):
    remind(chat)
    assert "2030-03-13T09:00" in str(chat.tool("cancel_reminder", at="2030-03-13T11:00").json()["error"])
    ScheduledMessage.objects.update(origin="staff")
    assert "error" in chat.tool("cancel_reminder", at="2030-03-13T09:00").json()
    assert (chat.reply("Cancelei o lembrete."), ScheduledMessage.objects.get().status) == ("retry", "scheduled")


def test_the_agent_is_told_the_hours_and_may_quote_them(chat):
    assert "08:00-21:00" in chat.dispatches[-1]["instructions"]
    assert "error" in remind(chat, "2030-03-13T03:00")
    assert chat.reply("Só consigo mandar lembretes entre 8h e 21h. Pode ser às 8h?") == "accepted"


def test_a_slow_check_of_its_text_is_not_taken_for_a_crash(hotel, chat, monkeypatch):
    checker = Provider.objects.create(slug="slow", base_url="http://127.0.0.1:9/v1", model="m", timeout_seconds=120)
    hotel.configure_agent(checker=checker, timeout_seconds=300)
    (chat := hotel.chat(id="slow")).say("Me lembra amanhã às 9h?")
    monkeypatch.setattr(reminder, "find_objections", lambda *_, **__: hotel.wait(70) or [])
    assert "result" in remind(chat)
    assert chat.status == ("bot", None)


def test_the_last_time_of_the_hours_can_be_chosen(hotel, chat):
    assert "error" in remind(chat, "2030-03-12T21:01")
    assert "result" in remind(chat, "2030-03-12T21:00")
    chat.reply("Combinado!")
    hotel.wait(12 * HOUR)
    assert chat.heard() == ["Combinado!", TEXT]
