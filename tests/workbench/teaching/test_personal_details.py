"""What a web-chat visitor, who has no name on record, said of themselves is not taught to strangers."""

import pytest

from plumbing.admin.display import page_url
from scenarios.models import Article, Scenario
from tests.workbench.admin.pages import submit, words
from tests.workbench.privacy.helpers import save_rehearsal
from tests.workbench.teaching.test_answers import answer_url, example_url

VISITOR = {"id": "visitor"}
pytestmark = pytest.mark.one_database


def flagged_in(hotel, publisher, said, answer, *, prompt=""):
    chat = hotel.chat()
    chat.staff_says(prompt or "Pois não?")
    chat.say(said, sender=VISITOR)
    chat.staff_says(answer)
    response = submit(publisher, answer_url(chat), question="Como funciona isso?")
    return [] if response.redirect_chain else response.context["form"].flagged


@pytest.mark.parametrize(
    ("said", "answer", "flagged"),
    [
        ("meu cpf é 52998224725", "A nota sai no CPF 529.982.247-25.", ["529.982.247-25"]),
        ("cpf 529.982.247-25", "Sai no 52998224725, final 247-25.", ["52998224725", "247-25"]),
        ("emitem nota?", "Sai no CPF 529.982.247-25.", ["529.982.247-25"]),
        ("cep zero um três um zero um zero zero", "Entregamos no 01310-100.", ["01310-100"]),
        ("Meu nome é Joana Prado, tem sauna?", "Oi, Joana Prado! Temos.", ["Joana Prado"]),
        ("me chamo joanna de souza", "temos sim, joana de sousa", ["joana de sousa"]),
        ("sou a thais tem sauna?", "Taís vai gostar da sauna.", ["Taís"]),
        ("joana prado", "A ficha de Joana Prado está pronta.", ["Joana Prado"]),
        ("My name is John O'Neil", "JOHN, we have one.", ["JOHN"]),
        ("tem sauna?", "Oi, Ju! Temos, Sra. Prado.", ["Ju", "Prado"]),
        ("minha filha sofia pode ir?", "A Sofia pode ir.", ["Sofia"]),
        ("entregam na rua das acacias 120?", "Entregamos na Rua das Acácias, 120.", ["Rua das Acácias, 120"]),
        ("a placa é abc1d23", "A vaga é do ABC-1D23.", ["ABC-1D23"]),
        ("é jp arroba example ponto com", "Enviei para JP@example.com.", ["JP@example.com"]),
        ("aceitam Pix?", "Oi! Aceitamos Pix. Ligue para (11) 3333-1234.", []),
        ("meu orçamento é 12000", "Custa R$ 12.000, das 14:00 às 18:00.", []),
        ("minha reserva é no mirante", "Olá, Sim, o Mirante fica na Rua Augusta, 10.", []),
        ("tem sauna", "Sauna só no inverno.", []),
    ],
)
def test_it_is_flagged_in_any_spelling(hotel, publisher, said, answer, flagged):
    assert flagged_in(hotel, publisher, said, answer) == flagged


def test_the_answer_to_being_asked_ones_name_is_a_name(hotel, publisher):
    assert flagged_in(hotel, publisher, "joana", "temos, joana", prompt="Qual é o seu nome?") == ["joana"]


def test_what_they_said_in_an_earlier_conversation_counts(hotel, publisher):
    hotel.chat().say("me chamo Joana", sender=VISITOR)
    assert flagged_in(hotel, publisher, "tem sauna?", "joana, temos.") == ["joana"]


def test_it_stays_out_of_examples_and_of_other_ways_to_ask(asked, publisher):
    chat = asked("me chamo Joana Prado e queria um ofurô no cpf 529.982.247-25", sender=VISITOR)
    booking = Scenario.objects.get(slug="booking")
    assert "personal: Joana Prado 529.982.247-25" in words(submit(publisher, example_url(chat), scenario=booking.pk))
    assert Scenario.objects.get(slug="booking").examples == []

    chat.staff_says("Temos.")
    submit(publisher, answer_url(chat), question="Há banheira japonesa?")
    assert Article.objects.last().phrasings == ["Me chamo e queria um ofurô no cpf"]


def test_a_captured_rehearsal_keeps_its_mark_while_it_holds_them(asked, publisher):
    rehearsal = save_rehearsal(publisher, asked("sou a Joana, cpf 52998224725, tem garagem?", sender=VISITOR))
    assert "personal: Joana, 52998224725." in words(submit(publisher, page_url(rehearsal), is_private=""))
    rehearsal.refresh_from_db()
    assert rehearsal.is_private
    submit(publisher, page_url(rehearsal), is_private="", name="Garagem", messages="tem garagem?")
    rehearsal.refresh_from_db()
    assert not rehearsal.is_private
