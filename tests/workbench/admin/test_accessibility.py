"""One page of each kind, full of what a hostile customer might send, under axe in light and dark."""

import re

import pytest
from axe_playwright_python.base import AXE_SCRIPT
from django.urls import reverse
from playwright.sync_api import expect

from conversations.models import Contact, Conversation, Inbox
from plumbing.admin.display import list_url, page_url

SCRIPT = '"><img src=x onerror=window.ran=1>'

# Only colours differ between the themes, so the dark one is spared the other rules.
VIOLATIONS = """async (theme) => {
    document.documentElement.classList.toggle("dark", theme === "dark");
    document.getAnimations().filter((fade) => fade instanceof CSSTransition).forEach((fade) => fade.finish());
    const rules = theme === "dark" ? {runOnly: ["color-contrast", "link-in-text-block"]} : {};
    const {violations} = await axe.run({resultTypes: ["violations"], ...rules});
    return violations.flatMap(({id, nodes}) => nodes
        .filter(({impact}) => ["serious", "critical"].includes(impact))
        .map(({html}) => `${location.pathname} in ${theme}: ${id}: ${html}`));
}"""


def violations(page):
    page.evaluate(f"{AXE_SCRIPT}; null")
    found = []
    for theme in ("light", "dark"):
        page.emulate_media(color_scheme=theme)
        found += page.evaluate(VIOLATIONS, theme)
    page.emulate_media(color_scheme="light")
    return found


def hostile_conversation(hotel):
    chat = hotel.chat(id=f"c{SCRIPT}")
    attachment = {"name": SCRIPT, "caption": SCRIPT, "url": "javascript:window.ran=1"}
    chat.say(f"Tem sauna? {SCRIPT}", sender={"id": SCRIPT, "name": SCRIPT}, attachments=[attachment])
    chat.tool("faq_lookup", query=f"sauna {SCRIPT}")
    chat.tool("add_label", label=SCRIPT)
    for _ in range(2):
        chat.reply(f"A sauna custa R$ 999. {SCRIPT}")
    assert chat.status == ("triage", "ungrounded")
    return chat.row


@pytest.mark.browser
def test_no_page_has_a_serious_violation_or_runs_a_customers_text(hotel, boss, live_server, open_page):
    conversation, scenario = hostile_conversation(hotel), hotel.inbox.default_scenario
    scenario.instructions = "Ajude o cliente."
    scenario.save()
    table = hotel.inbox.knowledge.get().tables.create(name="Preços", columns=["Quarto", "Preço"])
    Inbox.objects.create(
        slug="site", name="Site", channel="webchat", agent=hotel.inbox.agent, default_scenario=scenario
    )
    why = reverse("admin:conversations_conversation_why", args=[conversation.pk, conversation.turns.get().pk])
    with_customers_text = [
        "/admin/",
        f"{list_url(Conversation)}?waiting=yes",
        page_url(conversation),
        why,
        reverse("workbench:improvements"),
        list_url(Contact),
        page_url(conversation.contact),
    ]
    others = [page_url(scenario), reverse("workbench:publish", args=[scenario.pk]), page_url(table)]

    page = open_page(f"{live_server.url}/chat/site", viewport={"width": 390, "height": 844}, locale="pt-BR")
    page.get_by_role("textbox").fill(SCRIPT)
    page.keyboard.press("Enter")
    expect(page.get_by_role("log")).to_contain_text(SCRIPT)
    found = violations(page)
    assert page.evaluate("window.ran") is None

    page.goto(f"{live_server.url}/admin/login/")
    found += violations(page)

    page.context.add_cookies([{"name": "sessionid", "value": boss.cookies["sessionid"].value, "url": live_server.url}])
    for url in with_customers_text + others:
        if url == others[0]:
            page.set_viewport_size({"width": 1280, "height": 800})  # Editors use a computer, where the menu shows.
        assert page.goto(live_server.url + url).ok
        assert page.url == live_server.url + url
        if url in with_customers_text:
            assert SCRIPT in page.locator("#content").inner_text(), url
        found += violations(page)
        assert page.locator("[onerror], [href^='javascript:']").count() == 0, url
        assert page.evaluate("window.ran") is None, url
    assert found == []

    # Two of the theme's faults that axe lets pass.
    page.goto(live_server.url + page_url(conversation.contact))
    expect(page.locator("#id_no_bot")).to_have_accessible_description(re.compile("fornecedores"))
    page.goto(live_server.url + list_url(Contact))
    page.get_by_role("button", name="Filtros").press("Enter")
    expect(page.locator("#changelist-filter a").first).to_be_focused()
