import pytest
from django.utils import timezone

from benchmarks.stage.fake_whatsapp_cloud import Refuse
from conversations.models import ScheduledMessage
from plumbing.admin.display import page_url
from scenarios.models import Scenario
from scenarios.publishing import publish
from scenarios.text.goodbyes import is_goodbye
from tests.conversations.scheduled.helpers import HOUR, notes
from tests.support.hotel import make_scenario
from tests.workbench.admin.pages import submit

ASKED = "Para qual data?"
STANDARD = "Você ainda está por aí? Se quiser continuar, é só me escrever."


def begin(hotel, said="Quero um quarto", answer=ASKED, kind="direct", **settings):
    hotel.configure(default_scenario=make_scenario("desk", **{"follow_up_minutes": 30, **settings}))
    chat = hotel.chat(kind=kind)
    chat.say(said, mentions_bot=True)
    chat.reply(answer)
    return chat


def test_it_is_off_by_default(hotel, chat):
    assert not ScheduledMessage.objects.exists()


def test_it_comes_once_and_counts_from_the_last_reply(hotel):
    chat = begin(hotel)
    hotel.wait(20 * 60)
    chat.say("Para sexta")
    chat.reply("Para quantas pessoas?")
    hotel.wait(29 * 60)
    assert STANDARD not in chat.heard()
    hotel.wait(120)
    chat.say("Somos dois")
    assert chat.turn["history"][-1]["text"] == STANDARD
    chat.reply("Em nome de quem?")
    hotel.wait(24 * HOUR)
    assert chat.heard().count(STANDARD) == 1


def test_the_night_delays_it_and_the_closing_waits(hotel):
    hotel.skip(7.5 * HOUR)
    chat = begin(hotel, follow_up_minutes=120, follow_up_text="Ainda quer o quarto?")
    hotel.wait(12.4 * HOUR)
    assert chat.heard("staff") == []
    hotel.wait(0.2 * HOUR)
    assert chat.heard("staff") == ["Ainda quer o quarto?"]


@pytest.mark.parametrize(
    "happening",
    [
        lambda chat: chat.act("resolve"),
        lambda chat: (chat.staff_says("Oi, é o Rui"), chat.act("release")),
        lambda chat: chat.say("quero falar com um atendente"),
        lambda chat: (chat.say("obrigada, tchau"), chat.reply("De nada!")),
        lambda chat: (chat.say("ok"), chat.reply(type="silent", text="")),
        lambda chat: chat.say("PARAR"),
        lambda chat: Scenario.objects.filter(slug="desk").update(enabled=False),
    ],
)
def test_none_comes_once_the_talk_has_ended(hotel, happening):
    chat = begin(hotel)
    happening(chat)
    hotel.wait(2 * HOUR)
    assert STANDARD not in chat.heard()
    assert not ScheduledMessage.objects.exists()


def test_none_comes_in_a_group(hotel):
    assert begin(hotel, kind="group").heard() == [ASKED]
    assert not ScheduledMessage.objects.exists()


def test_one_that_a_pause_stops_leaves_a_note(hotel):
    chat = begin(hotel)
    hotel.configure(mode="paused")
    hotel.wait(HOUR)
    assert (chat.heard(), chat.status[0]) == ([ASKED], "bot")
    assert STANDARD in notes(chat)


def test_it_is_edited_and_versioned_like_the_other_settings(hotel, boss):
    scenario = Scenario.objects.get(slug="general")
    assert "variable" in submit(boss, page_url(scenario), follow_up_text="Oi {{ customer_name }}").text
    submit(boss, page_url(scenario), follow_up_minutes="45", follow_up_text="Vamos?")
    record = hotel.api("scenarios/general").json()
    assert (record["follow_up_minutes"], record["has_unpublished_changes"]) == (45, True)
    assert publish(scenario, now=timezone.now()).follow_up_text == "Vamos?"


@pytest.mark.parametrize(
    ("customer", "bot", "ends"),
    [
        ("valeu!", "De nada! Posso ajudar em algo mais?", True),
        ("não, obrigado", "Tudo bem.", True),
        ("era só isso mesmo", "Quer deixar seu e-mail?", True),
        ("that's all, bye", "Thanks!", True),
        ("gracias", "¡De nada!", True),
        ("Pode reservar", "Feito. Tenha um ótimo dia!", True),
        ("perfeito", "Para qual data?", False),
        ("não", "Prefere outro dia?", False),
        ("posso pagar até logo mais à noite?", "Pode sim.", False),
        ("quanto custa?", "Custa R$ 240.", False),
    ],
)
def test_goodbyes(customer, bot, ends):
    assert is_goodbye(customer, bot, "pt") == ends


def test_the_quiet_counts_from_when_a_delayed_reply_left(hotel, cloud):
    hotel.configure(default_scenario=make_scenario("desk", follow_up_minutes=2))
    cloud.meta.faults.extend([Refuse(130429)] * 8)
    cloud.say("Quero um quarto")
    cloud.chat.reply(ASKED)
    hotel.wait(240)
    assert cloud.heard == [ASKED]
    hotel.wait(120)
    assert cloud.heard == [ASKED, STANDARD]
