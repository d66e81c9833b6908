"""Nothing joins an inbox unasked, and what two inboxes share names neither to the other's staff."""

import pytest

from conversations.models import Inbox
from guardrails.models import Policy
from plumbing.admin.display import list_url, page_url
from scenarios.models import CustomTool, KnowledgeBase, McpServer, Scenario
from tests.support.hotel import make_scenario
from tests.workbench.admin.pages import _Form, submit, words

NEW_ROWS = {
    KnowledgeBase: {},
    Scenario: {"instructions": "Help."},
    Policy: {},
    CustomTool: {"description": "D", "url": "https://shop.example/"},
    McpServer: {"url": "https://shop.example/mcp"},
}


@pytest.mark.parametrize("model", NEW_ROWS, ids=lambda model: model.__name__)
def test_a_new_row_does_not_join_the_only_inbox(hotel, boss, model):
    values = _Form(boss.get(list_url(model, "add")).text).values
    boss.post(list_url(model, "add"), values | NEW_ROWS[model] | {"name": "Second client"})  # Not on to the server.
    assert (Inbox.objects.count(), model.objects.get(name="Second client").inboxes.count()) == (1, 0)


def test_a_limited_person_has_to_choose_since_everyone_would_see_it(hotel, sign_in):
    limited = sign_in(roles=["Administrator"], inboxes=[hotel.inbox])
    assert "Tick at least one inbox" in words(submit(limited, list_url(KnowledgeBase, "add"), name="Prices"))
    submit(limited, list_url(KnowledgeBase, "add"), name="Prices", inboxes=[hotel.inbox.pk])
    assert hotel.inbox.knowledge.filter(name="Prices").exists()


def test_shared_rows_do_not_name_the_other_inbox(hotel, boss, sign_in):
    shared, base = make_scenario("shared"), hotel.inbox.knowledge.get()
    policy = Policy.objects.create(slug="both", name="Both")
    hotel.configure(policy=policy, variables={"address": "Rua A"})
    fields = {"agent": hotel.inbox.agent, "default_scenario": shared, "policy": policy, "variables": {"zanzibar": "1"}}
    Inbox.objects.create(slug="z", name="Zanzibar", channel="webchat", **fields).knowledge.add(base)
    submit(boss, page_url(shared), inboxes=[hotel.inbox.pk])
    limited = sign_in(roles=["Administrator"], inboxes=[hotel.inbox])

    rows = [shared, shared.live_version, base, base.articles.first(), policy, hotel.inbox.agent]
    urls = [url for row in rows for url in (list_url(type(row)), page_url(row), page_url(row, "history"))]
    pages = [limited.get(url) for url in urls]
    pages += [submit(limited, page_url(shared), instructions=text) for text in ("{{ address }}", "{{ nothing }}")]
    assert [page.request["PATH_INFO"] for page in pages if "zanzibar" in words(page).lower()] == []
    assert f"{hotel.inbox}, 1 inbox that is not yours" in words(limited.get(list_url(KnowledgeBase)))
    assert "Zanzibar" in words(boss.get(list_url(KnowledgeBase)))
