import pytest
from django.utils import timezone

from conversations.models import Conversation, Inbox
from tests.support.hotel import make_knowledge
from workbench.starters import create_starter_scenarios

pytestmark = pytest.mark.one_database


def start(inbox, kind, name="Clínica Sol", language="pt"):
    return create_starter_scenarios(
        kind, inbox=inbox, language=language, business_name=name, author=None, now=timezone.now()
    )


def test_two_businesses_of_one_kind_get_published_rows_of_their_own(hotel):
    inboxes = [Inbox(name=name, slug=name, channel="webchat", agent=hotel.inbox.agent) for name in ("sol", "lua")]
    first, second = (start(inbox, "clinic", inbox.name) for inbox in inboxes)
    for inbox, made in zip(inboxes, (first, second), strict=True):
        stored = Inbox.objects.get(pk=inbox.pk)
        assert (stored.default_scenario, set(stored.all_scenarios())) == (made[0], set(made))
        assert not any(scenario.has_unpublished_changes for scenario in stored.all_scenarios())
    assert not set(first) & set(second)
    assert [first[1].name, second[1].name] == ["Agendamentos", "Agendamentos (lua)"]


@pytest.mark.parametrize(
    ("name", "told"),
    [("{{ today }} web_search", "{ today }} web_search"), ("<b>Sol</b>\n%(x)s {0}", "<b>Sol</b> %(x)s {0}")],
)
def test_the_business_s_name_stays_text(hotel, name, told):
    start(hotel.inbox, "other", name)
    hotel.inbox.full_clean()
    chat = hotel.chat()
    chat.say("Bom dia")
    assert f"Você atende os clientes de “{told}”." in chat.turn["instructions"]


@pytest.mark.parametrize(
    ("name", "reply"), [("Tudo por R$ 10", "Custa R$ 10."), ("Entrega Grátis", "A entrega é grátis.")]
)
def test_the_business_s_name_is_no_evidence(hotel, name, reply):
    start(hotel.inbox, "other", name)
    chat = hotel.chat()
    chat.say("Quanto custa?")
    assert chat.reply(reply) == "retry"


@pytest.fixture
def clinic(hotel):
    hotel.inbox.scenarios.clear()
    articles = {
        "Quanto custa a limpeza?": "A limpeza custa R$ 180,00.",
        "Vocês atendem emergência?": "Atendemos urgência e emergência com hora marcada.",
        "É normal sentir dor depois do clareamento?": "Uma dor leve é comum, e passa sozinha.",
        "Exercícios para respirar melhor": "Respirar devagar ajuda na falta de ar e no aperto no peito.",
    }
    hotel.inbox.knowledge.set([make_knowledge("clinic", articles)])
    return start(hotel.inbox, "clinic")


def test_with_no_model_every_starter_answers_a_price_from_the_knowledge(hotel, clinic):
    hotel.configure_agent(kind="faq")
    for scenario in clinic:
        chat = hotel.chat()
        chat.say("Oi")
        Conversation.objects.filter(pk=chat.row.pk).update(scenario=scenario)
        chat.say("Quanto custa a limpeza?")
        assert chat.heard()[-1] == "A limpeza custa R$ 180,00.", scenario


@pytest.mark.parametrize(
    "message", ["Estou com dor no peito", "É uma emergência!", "falta de ar", "não consigo respirar"]
)
def test_with_no_model_an_emergency_goes_to_a_person(hotel, clinic, message):
    hotel.configure_agent(kind="faq")
    chat = hotel.chat()
    chat.say(message)
    assert (chat.status[0], chat.heard()) == ("triage", [])


def test_an_agent_may_give_the_emergency_advice_but_not_confirm_an_appointment(hotel, clinic):
    emergency, booking = hotel.chat(), hotel.chat()
    emergency.say("Meu pai desmaiou")
    advice = "Ligue para o serviço de emergência da região ou vá ao pronto-socorro mais próximo, em vez de esperar."
    assert emergency.reply(advice) == "accepted"
    booking.say("Quero marcar uma consulta")
    assert booking.reply("Pronto, sua consulta está confirmada!") == "retry"
