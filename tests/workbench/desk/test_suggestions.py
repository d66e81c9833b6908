"""“Suggest a reply”."""

# ruff: noqa: F811
import re
from html import unescape

import pytest
from django.utils import timezone
from django.utils.html import strip_tags
from playwright.sync_api import expect

from conversations.budget import spent_today
from conversations.models import Alarm, Conversation, Trial
from guardrails.models import Policy
from plumbing.admin.display import page_url
from scenarios.models import CustomTool
from tests.conversations.agents.conftest import model  # noqa: F401
from tests.guardrails.meaning.test_live import BAD, GOOD, SUPPORTED, UNSUPPORTED, checker  # noqa: F401
from tests.support.hotel import Chat, make_scenario
from tests.support.peers import Answer, completion, running_peer
from tests.workbench.privacy.helpers import tables_holding
from workbench.models.saved_reply import SavedReply
from workbench.models.suggested_reply import SuggestedReply
from workbench.privacy.erasure import erase_contact
from workbench.privacy.retention import apply_retention

PRICE = "A diária custa R$ 240,00."


def waiting(hotel, text="quanto custa a diária?"):
    (chat := hotel.chat()).say(f"oi, {text} Quero falar com um atendente")
    assert chat.status == ("triage", "customer_asked")
    return chat


def start(client, chat):
    page = client.post(page_url(chat.row, "suggest"))
    chat.hotel.wait()
    return page


def panel(client, chat):
    chat.hotel.wait(1)
    return client.get(page_url(chat.row, "suggestion"))


def suggest(client, chat):
    start(client, chat)
    return panel(client, chat)


def words(page):
    return " ".join(unescape(strip_tags(page.text)).split())


def offered(page):
    found = re.search('data-text="(.*?)"', page.text, re.DOTALL)
    return found and unescape(found[1])


def agent_of_the_trial(hotel):
    return Chat(hotel, id=Trial.objects.get().conversation.external_id)


def test_with_no_model_it_quotes_the_knowledge_and_changes_nothing(hotel, sign_in):
    hotel.configure_agent(kind="faq")
    attendant, chat = sign_in(roles=["Attendant"]), waiting(hotel)
    hotel.configure(mode="paused")
    before = (chat.record, len(hotel.channel.accepted()))
    page = suggest(attendant, chat)
    assert offered(page) == PRICE
    assert f"Source: Quanto custa a diária? {PRICE}" in words(page)
    assert (chat.record, len(hotel.channel.accepted())) == before
    assert Conversation.with_trials.count() == 1

    chat.staff_says("Um momento.")
    assert offered(suggest(attendant, chat)) == PRICE
    chat.say("tem heliponto?")
    assert "the suggestion was dropped" in words(panel(attendant, chat))
    page = suggest(attendant, chat)
    assert (offered(page), "found no answer" in words(page)) == (None, True)
    chat.say("tem garagem?")
    assert "only part of it. Temos garagem coberta." in words(suggest(attendant, chat))
    assert "has not asked anything" in words(start(attendant, waiting(hotel, "bom dia!")))


def test_two_colleagues_share_one_call_which_the_budget_counts_and_then_refuses(hotel, model, boss, sign_in):
    hotel.configure(daily_token_budget=100)
    model.script = [completion(f"**Oi!** {PRICE}")]
    chat, colleague = waiting(hotel), sign_in(roles=["Attendant"])
    for client in (boss, colleague):
        assert "Writing and checking" in words(client.post(page_url(chat.row, "suggest")))
    for client in (boss, colleague):
        assert offered(page := panel(client, chat)) == f"Oi! {PRICE}"
    assert "Source: Quanto custa a diária?" in words(page)
    assert spent_today(hotel.inbox, now=timezone.now()) == 107
    assert "The bot has reached its daily limit" in words(suggest(boss, chat))


def test_a_provider_that_fails_is_reported_without_its_error(hotel, model, boss):
    model.script = [Answer(401, {"error": {"message": "hush-hush"}})]
    said = words(suggest(boss, waiting(hotel)))
    assert "No reply could be suggested. The bot failed to answer." in said
    assert "hush-hush" not in said
    assert not Alarm.objects.exists()


def test_a_provider_that_is_down_is_reported_within_seconds(hotel, model, boss):
    model.otherwise = lambda request: Answer(503)
    start(boss, chat := waiting(hotel))
    for _second in range(10):
        page = panel(boss, chat)
    assert "No reply could be suggested. The bot failed to answer." in words(page)


@pytest.mark.parametrize("after_last_retry", Policy.AfterLastRetry.values)
def test_a_draft_with_no_source_is_not_offered(hotel, model, boss, after_last_retry):
    hotel.configure(policy=Policy.objects.create(slug="p", name="p", retries=0, after_last_retry=after_last_retry))
    model.script = [completion("A diária custa R$ 999.")]
    page = suggest(boss, waiting(hotel))
    assert offered(page) is None
    assert "so it is not offered. The amount R$ 999" in words(page)


def test_the_meaning_check_judges_the_draft_and_is_counted(hotel, model, checker, boss):
    hotel.configure(daily_token_budget=100_000)
    model.script, checker.script = [completion(BAD), completion(GOOD)], [UNSUPPORTED, SUPPORTED]
    page = suggest(boss, waiting(hotel, "onde deixo o carro?"))
    assert offered(page) == GOOD
    assert "Source: Tem garagem? Temos garagem coberta." in words(page)
    assert spent_today(hotel.inbox, now=timezone.now()) == 4 * 107


def test_the_agent_knows_the_details_that_the_customer_has_given(hotel, boss):
    field = {"key": "email", "title": "E-mail", "kind": "email"}
    hotel.configure(contact_fields=[field])
    chat = waiting(hotel)
    chat.row.contact.details.create(**field, value="ana@example.com", source="staff", saved_at=timezone.now())
    start(boss, chat)
    assert "ana@example.com" in str(agent_of_the_trial(hotel).turn)


def test_no_tool_changes_anything_even_if_the_request_names_a_person(hotel, boss):
    with running_peer() as system:
        hotel.inbox.tools.add(
            CustomTool.objects.create(slug="book", name="Book", url=system.url, changes_something=True)
        )
        hotel.inbox.scenarios.add(make_scenario("suites", keywords=["suíte"], tools=["book"]))
        (chat := hotel.chat()).say("quero falar com um atendente sobre a suíte")
        start(boss, chat)
        agent_of_the_trial(hotel).tool("book")
        agent_of_the_trial(hotel).reply(type="handoff")
        assert "Nothing was done. The bot would have used: Book." in words(panel(boss, chat))
        assert system.accepted() == []


@pytest.mark.parametrize("is_finished", [False, True])
@pytest.mark.parametrize("by_retention", [False, True])
def test_erasure_and_retention_leave_nothing(hotel, boss, is_finished, by_retention):
    chat = waiting(hotel, "o Xilofone pode ir?")
    start(boss, chat)
    if is_finished:
        agent_of_the_trial(hotel).reply("Quem é Xilofone?")
        assert offered(panel(boss, chat)) == "Quem é Xilofone?"
    assert "conversations_message" in tables_holding("xilofone")
    if by_retention:
        chat.act("resolve")
        hotel.configure(retention_days=1)
        hotel.skip(2 * 86400)
        apply_retention(hotel.inbox, now=timezone.now())
    else:
        erase_contact(chat.row.contact, now=timezone.now(), by=None)
    assert not tables_holding("xilofone")
    hotel.wait(1)
    assert (SuggestedReply.objects.count(), Conversation.with_trials.count(), Alarm.objects.count()) == (0, 0, 0)


@pytest.mark.browser
@pytest.mark.one_database
def test_saved_and_suggested_replies_join_what_is_typed_and_are_never_sent(hotel, boss, live_server, open_page):
    hotel.configure_agent(kind="faq")
    SavedReply.objects.create(slug="a", name="Até logo", text="Tchau!")
    SavedReply.objects.create(slug="b", name="Saudação", text="Oi, [nome]!")
    chat = waiting(hotel)
    page = open_page("about:blank", viewport={"width": 390, "height": 700}, has_touch=True)
    page.context.add_cookies([{"name": "sessionid", "value": boss.cookies["sessionid"].value, "url": live_server.url}])
    page.goto(live_server.url + page_url(chat.row))
    box = page.get_by_label("Reply to the customer")

    box.fill("/sauda")
    expect(page.get_by_role("button", name="Saudação")).to_be_visible()
    box.press("Enter")
    expect(box).to_have_value("Oi, Ana!")
    page.get_by_role("button", name="Suggest a reply").tap()
    expect(page.get_by_text("Writing and checking")).to_be_visible()
    hotel.wait(1)
    expect(add := page.get_by_role("button", name="Add to my reply")).to_be_visible()
    expect(box).to_have_value("Oi, Ana!")
    add.tap()
    page.get_by_role("button", name="Saved").tap()
    page.get_by_role("button", name="Até logo").tap()
    expect(box).to_have_value(f"Oi, Ana!\n\n{PRICE}\n\nTchau!")
    assert not chat.row.messages.filter(role="staff").exists()
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
