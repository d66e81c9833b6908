"""What a visitor would first type, put to the demo with no model."""

import pytest
from django.utils import timezone

from config.demo.install import install_demo
from conversations.channels.base import Incoming
from conversations.engine.intake import accept_message
from conversations.engine.routing import route_in_inbox
from conversations.models import Inbox
from plumbing.jobs.queue import run_due_jobs
from scenarios.models import Article
from tests.support.shared_rows import shared_rows

pytestmark = [pytest.mark.django_db, pytest.mark.one_database]

# A piece of the right answer, and the questions that should bring it.
ENGLISH = {
    "$130": ["price", "prices?", "how much?", "Hi, how much is a room?", "how much per night", "rates", "cost"],
    "queen bed": ["rooms", "what kind of rooms do you have?", "is there air conditioning?"],
    "Tidepool-2468": ["wifi", "wifi password?", "whats the wi-fi password", "do you have internet"],
    "terrace": ["breakfast", "when is breakfast?", "is breakfast free?"],
    "$12": ["parking", "do you have parking?", "can I park there?"],
    "dogs and cats": ["pets", "do you allow dogs?", "can i bring a pet"],
    "3:00 pm": ["check in", "check-in time?", "what time is checkin"],
    "11:00 am": ["check out", "checkout time", "when is check-out?", "check-in and check-out times?"],
    "heated": ["pool", "is there a pool?", "pool hours"],
    "Example Lane": ["address", "where are you located?", "where is the hotel?", "location"],
    "/book": ["booking", "book", "I want to book a room", "can I make a reservation?", "any rooms free tonight?"],
    "48 hours": ["cancel", "I want to cancel my booking", "cancellation policy", "refund?"],
    "credit cards": ["payment", "how do I pay?", "do you accept cards?", "do you take visa?"],
}
PORTUGUESE = {
    "R$ 320": ["preço", "valores", "quanto custa?", "Oi, quanto é a diária?", "qual o valor", "diária", "quanto ta"],
    "cama queen": ["quartos", "que tipos de quarto vocês têm?", "tem ar condicionado?"],
    "Jangada-2468": ["wifi", "senha do wifi", "qual a senha do wi-fi?", "vcs tem internet"],
    "tapioca": ["café da manhã", "tem cafe da manha?", "horário do café"],
    "R$ 30 ": ["estacionamento", "tem estacionamento?", "onde estaciono?"],
    "cães e gatos": ["pets", "aceita cachorro?", "aceitam animais?"],
    "14h": ["check-in", "que horas é o checkin?", "horário do check in"],
    "11h": ["check-out", "checkout", "até que horas é o check-out?", "horário de check-in e check-out"],
    "aquecida": ["piscina", "tem piscina?", "que horas abre a piscina?"],
    "Rua do Exemplo": ["endereço", "onde fica?", "qual o endereço de vocês?", "localização"],
    "/reservas": ["reserva", "reservar", "quero fazer uma reserva", "como reservo?", "tem vaga pra hoje?"],
    "48 horas": ["cancelar", "quero cancelar minha reserva", "cancelamento", "reembolso"],
    "Pix": ["pagamento", "aceita pix?", "formas de pagamento", "aceita cartão?", "parcela?"],
}


@pytest.fixture(scope="module")
def demo(django_db_setup, django_db_blocker):
    with shared_rows(django_db_blocker, lambda: install_demo(with_past_days=False)):
        yield


@pytest.fixture(params=["demo-en", "demo-pt"])
def inbox(demo, request):
    Inbox.objects.update(debounce_seconds=0)
    return Inbox.objects.get(slug=request.param)


def ask(inbox, text):
    accept_message(inbox, Incoming(id="1", conversation_id=text, sender_id=text, text=text), now=timezone.now())
    run_due_jobs()
    conversation = inbox.conversations.get(external_id=text)
    answers = conversation.messages.filter(role="agent", status="sent").values_list("text", flat=True)
    return conversation.state, "\n".join(answers)


def test_first_questions_get_their_answers(inbox):
    wrong = {}
    for piece, questions in (ENGLISH if inbox.language == "en" else PORTUGUESE).items():
        for question in questions:
            state, answer = ask(inbox, question)
            if state != "bot" or piece not in answer:
                wrong[question] = state, answer[:60]
    assert wrong == {}


def test_every_article_answers_its_own_question_and_passes_the_guards(inbox):
    articles = Article.objects.filter(knowledge_base__inboxes=inbox)
    answers = {article.question: ask(inbox, article.question) for article in articles}
    assert answers == {article.question: ("bot", article.answer) for article in articles}


def test_faults_and_unknown_subjects_go_to_a_person(inbox):
    questions = {
        "en": ["The wifi is not working", "Do you have a casino?", "I want to speak to a person"],
        "pt": ["O wifi não funciona", "Tem cassino?", "Quero falar com uma pessoa"],
    }[inbox.language]
    assert [ask(inbox, question)[0] for question in questions] == ["triage"] * 3


def test_no_example_is_caught_by_another_scenarios_keyword(inbox):
    for scenario in inbox.all_scenarios():
        for example in scenario.examples:
            route = route_in_inbox(inbox, example)
            assert route.slug == scenario.slug or route.reason == "default", example
