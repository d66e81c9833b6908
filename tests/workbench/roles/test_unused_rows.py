"""What no inbox uses any more stays with the staff of the last one that did."""

import pytest
from django.urls import reverse

from conversations.models import Agent, Inbox
from guardrails.models import Policy
from plumbing.admin.display import list_url, page_url
from scenarios.models import Article, KnowledgeBase, Scenario
from tests.support.hotel import make_knowledge, make_scenario
from tests.workbench.admin.pages import press, submit, words

LISTS = [list_url(model) for model in (Scenario, KnowledgeBase, Article, Policy)]


@pytest.fixture
def rival(hotel):
    inbox = Inbox.objects.create(
        slug="north",
        name="North",
        channel="webchat",
        agent=hotel.inbox.agent,
        default_scenario=hotel.inbox.default_scenario,
        policy=Policy.objects.create(slug="rival-rules", name="rival-rules"),
    )
    inbox.knowledge.add(make_knowledge("rival-prices", {"rival-question?": "R$ 1,00."}))
    inbox.scenarios.add(make_scenario("rival-sales"))
    return inbox


@pytest.mark.both_databases
@pytest.mark.parametrize("place", ["inbox", "own page"])
def test_unticking_the_last_inbox_opens_nothing_to_the_others(hotel, boss, sign_in, rival, place):
    if place == "inbox":
        submit(boss, page_url(rival), scenarios=[], knowledge=[], policy="")
    else:
        for row in (rival.policy, rival.knowledge.get(), rival.scenarios.get()):
            submit(boss, page_url(row), inboxes=[])
    rival.refresh_from_db()
    assert (rival.policy, rival.knowledge.count(), rival.scenarios.count()) == (None, 0, 0)

    theirs, ours = (sign_in(roles=["Publisher"], inboxes=[inbox]) for inbox in (rival, hotel.inbox))
    for url in [*LISTS, reverse("admin:scenarios_table_import")]:
        assert "rival-" not in words(ours.get(url)), url
        assert "rival-" in words(theirs.get(url)), url


def test_only_the_last_inbox_keeps_it(hotel, sign_in, rival):
    base = rival.knowledge.get()
    hotel.inbox.knowledge.add(base)
    hotel.inbox.knowledge.remove(base)
    rival.knowledge.clear()
    assert "rival-" not in words(sign_in(roles=["Publisher"], inboxes=[hotel.inbox]).get(list_url(KnowledgeBase)))


def test_a_replaced_policy_or_agent_and_a_clone_stay_with_their_inbox(hotel, boss, sign_in, rival):
    rival.agent = Agent.objects.create(slug="rival-agent", name="rival-agent", kind="faq")
    rival.save()
    submit(boss, page_url(rival), agent=hotel.inbox.agent.pk)
    submit(boss, page_url(Policy.objects.create(slug="new", name="New")), inboxes=[rival.pk])
    copy = press(boss, rival.scenarios.get(), "clone").context["saved"]
    press(boss, copy, "clone")

    theirs, ours = (sign_in(roles=["Administrator"], inboxes=[inbox]) for inbox in (rival, hotel.inbox))
    for url in [*LISTS, list_url(Agent)]:
        assert "rival-" not in words(ours.get(url)), url
    assert "rival-sales (copy) (copy)" in words(theirs.get(list_url(Scenario)))


def test_what_is_added_for_an_inbox_yet_to_come_is_not_shown_to_the_others(hotel, boss, sign_in, rival):
    theirs, ours = (sign_in(roles=["Publisher"], inboxes=[inbox]) for inbox in (rival, hotel.inbox))
    submit(boss, list_url(KnowledgeBase, "add"), name="new-client")
    submit(boss, list_url(Scenario, "add"), name="new-client", instructions="Sell.")
    submit(theirs, list_url(Policy, "add"), name="new-client")
    for model, author in ((KnowledgeBase, boss), (Scenario, boss), (Policy, theirs)):
        assert "new-client" in words(author.get(list_url(model)))
        assert "new-client" not in words(ours.get(list_url(model)))
