"""What the starters say, and where they send ordinary messages. The messages and their labels are model-labelled."""

import pytest

from conversations.models import Inbox
from guardrails.languages import get_language
from guardrails.statements.rule_parser import parse_statements
from guardrails.text import Text
from guardrails.values.kinds import KINDS
from scenarios.models import Scenario
from scenarios.routing.live import candidate_of
from scenarios.routing.router import Router
from workbench.drafting.verification import verify_instructions
from workbench.starters.catalogue import BUSINESS_KINDS, starters_for
from workbench.triggers.clashes import find_clashes

every_language = pytest.mark.parametrize("language", Inbox.Language.values)


def candidates(kind, language):
    return [candidate_of(one.key, Scenario(**one.content())) for one in starters_for(kind, language)]


@every_language
def test_the_guards_read_no_fact_in_any_instructions(language):
    starters = [one for kind in BUSINESS_KINDS for one in starters_for(kind, language)]
    for line in {line for one in starters for line in one.instructions.splitlines()}:
        text = Text(line, get_language(language))
        values = [kind.name for kind in KINDS if text.extract(kind.find)]
        rules = [one.stances for one in text.extract(parse_statements) if one.stances and not one.is_question]
        assert (values, rules, verify_instructions(line, source="", language=language).removed) == ([], [], []), line


@every_language
def test_no_starter_clashes_with_another_of_its_kind_or_loses_an_example(language):
    for kind in BUSINESS_KINDS:
        together = candidates(kind, language)
        router = Router(together, language, default="general")
        for one in together:
            assert list(find_clashes(one, [other for other in together if other is not one], language)) == []
            assert [text for text in one.examples if router.choose(text).key != one.key] == []


@pytest.mark.parametrize(
    ("kind", "language", "message", "key"),
    [
        ("clinic", "pt", "vcs tem agenda pra quinta?", "appointment"),
        ("clinic", "pt", "quero marcar, tô com o peito doendo muito", "emergency"),
        ("clinic", "pt", "qual o preço do atendimento de emergência?", "general"),
        ("clinic", "pt", "aceita convênio?", "general"),
        ("clinic", "pt", "cobraram a mais no meu cartão", "complaint"),
        ("clinic", "pt", "o sangue não estanca", "emergency"),
        ("clinic", "pt", "não quero mais viver", "emergency"),
        ("clinic", "en", "I've got a pain in my chest", "emergency"),
        ("clinic", "en", "can I drink on antibiotics", "health_question"),
        ("clinic", "es", "¿cuánto cuesta la limpieza?", "general"),
        ("lodging", "pt", "quero cancelar a hospedagem", "booking_change"),
        ("lodging", "en", "I'd like a reservation for June", "stay_booking"),
        ("restaurant", "pt", "essa pizza leva castanha?", "allergy"),
        ("shop", "en", "I want to return my order", "returns"),
        ("services", "pt", "quanto vocês cobram pra pintar uma sala", "quote"),
        ("other", "es", "quiero hacer un reclamo", "complaint"),
    ],
)
def test_ordinary_messages_reach_their_starter(kind, language, message, key):
    assert Router(candidates(kind, language), language, default="general").choose(message).key == key
