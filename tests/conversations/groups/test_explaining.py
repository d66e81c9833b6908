"""What is checked and explained of a group's turn."""

import pytest

from conversations.models import Finding, Statement
from tests.scenarios.text.requests.conftest import searxng  # noqa: F401
from tests.workbench.admin.pages import words
from tests.workbench.desk.test_why import why


def test_old_words_are_found_whatever_the_reply_calls_their_author(group):
    group.writes("u1", "perdi uma toalha azul no vestiário", name="Tuca")
    group.writes("u1", "bom dia", name="Rafael")
    for _ in range(41):
        group.writes("Davi", "kkkk")
    group.asks("Carla", "alguma novidade?")

    group.reply("O Osvaldo disse que perdeu uma toalha azul no vestiário.")
    assert Finding.objects.get().details["author"] == "Rafael"
    assert group.reply('O Tuca disse mais cedo: "perdi uma toalha azul no vestiário".') == "accepted"


def test_a_value_is_shown_as_the_words_of_the_member_who_wrote_it(group, boss):
    group.writes("Davi", "o chaveiro cobra R$ 35")
    group.asks("Carla", "quanto cobra o chaveiro?")
    assert group.reply("Segundo o Davi, o chaveiro cobra R$ 35.") == "accepted"
    assert "written by Davi" in words(why(boss))


@pytest.mark.usefixtures("searxng")
def test_a_search_that_nobody_asked_for_is_not_called_a_failure(group, boss):
    group.asks("Ana", "o robô se enganou nessa busca")
    group.tool("web_search", query="festa")
    group.reply("Desculpe.")
    page = words(why(boss))
    assert "It was not allowed to use “Search the web”" in page
    assert "did not work" not in page


def test_a_complaint_about_the_bot_is_no_disagreement_with_whoever_spoke_last(group):
    group.writes("Davi", "a feira mudou de rua")
    group.writes("Ana", "o robô se enganou nessa busca")
    assert Statement.objects.get(stance="disagreed").answers is None
