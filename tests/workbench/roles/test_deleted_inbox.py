"""Having no inbox left never comes to mean having them all."""

from conversations.api_keys import create_api_key
from conversations.models import Inbox
from guardrails.models import Policy
from plumbing.admin.display import list_url, page_url
from scenarios.models import Article, KnowledgeBase, Scenario
from tests.support.hotel import make_knowledge, make_scenario
from tests.workbench.admin.pages import press, submit, words


def test_what_a_deleted_inbox_used_and_who_was_limited_to_it_stay_apart_from_the_rest(hotel, boss, sign_in, client):
    closed = Inbox.objects.create(
        slug="closed",
        name="Closed",
        agent=hotel.inbox.agent,
        default_scenario=make_scenario("rival-sales"),
        policy=Policy.objects.create(slug="rival-rules", name="rival-rules"),
    )
    closed.knowledge.add(make_knowledge("rival-prices", {"rival-question?": "R$ 1,00."}))
    make_knowledge("spare", {})
    hotel.chat().say("quero falar com um atendente")
    theirs, ours = (sign_in(roles=["Publisher"], inboxes=[inbox]) for inbox in (closed, hotel.inbox))
    key = create_api_key(name="theirs", scopes=["conversations:read"], inboxes=[closed])
    press(boss, closed, "delete", post="yes")
    assert not Inbox.objects.filter(slug="closed").exists()

    for model in (Scenario, KnowledgeBase, Article, Policy):
        assert "rival-" not in words(ours.get(list_url(model)))
        assert "rival-" in words(boss.get(list_url(model)))
    assert "spare" in words(ours.get(list_url(KnowledgeBase)))

    submit(boss, page_url(theirs.user), first_name="Renamed")
    assert "0 scenarios" in words(theirs.get(list_url(Scenario)))
    assert client.get("/api/v1/conversations", headers={"Authorization": f"Bearer {key}"}).json()["results"] == []
