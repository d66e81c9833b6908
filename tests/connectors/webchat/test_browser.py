"""The chat in Chromium, against the real server."""

import json
import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

PHONE = {"viewport": {"width": 390, "height": 760}, "is_mobile": True, "has_touch": True}
SCRIPT = "<img src=x onerror=\"document.title='ran'\"><script>document.title='ran'</script>"
DENY_STORAGE = "Object.defineProperty(window, 'localStorage', {get() { throw new DOMException('', 'SecurityError') }})"


@pytest.fixture
def site(tmp_path):
    """The business's own site, on another origin."""
    folder = tmp_path / "site"
    folder.mkdir()
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield folder, server.server_port
        server.shutdown()


def start(installation, **inbox):
    articles = [
        {"question": "Is there parking?", "answer": "Yes, **covered** parking."},
        {"question": "Do you allow pets?", "answer": f"Pets are welcome. {SCRIPT}"},
    ]
    chat = {"slug": "inn", "name": "The Inn", "channel": "webchat", "language": "en", "debounce_seconds": 0}
    configuration = {
        "format": 1,
        "agents": [{"slug": "faq", "kind": "faq"}],
        "knowledge": [{"slug": "inn", "articles": articles}],
        "scenarios": [{"slug": "help", "name": "Help", "instructions": "Help.", "tools": ["faq_lookup"]}],
        "inboxes": [{**chat, "agent": "faq", "default_scenario": "help", "knowledge": ["inn"], **inbox}],
    }
    (installation.folder / "inn.json").write_text(json.dumps(configuration))
    installation.run("load", "inn.json")
    installation.serve()
    return f"{installation.url}/chat/inn"


def say(page, text):
    page.get_by_role("textbox", name="Your message").fill(text)
    page.get_by_role("button", name="Send").click()


def bubbles(page):
    return page.get_by_role("log").locator(".bubble")


def test_two_visitors_chat_apart_and_script_like_text_stays_text(installation, open_page):
    url = start(installation)
    ana, bo = open_page(url), open_page(url, **PHONE)
    assert ana.evaluate("localStorage.length") == 0

    say(ana, "Is there parking?")
    expect(ana.get_by_role("log").locator("strong")).to_have_text("covered")
    say(bo, "Do you allow pets?")
    expect(bubbles(bo)).to_have_text(["Do you allow pets?", f"Pets are welcome. {SCRIPT}"])
    say(bo, unanswerable := f"Is there a sauna? {SCRIPT}" + "w" * 300)
    expect(bubbles(bo).nth(2)).to_have_text(unanswerable)
    expect(bo.get_by_text("We have called someone from our team")).to_be_visible()
    assert (bo.title(), bo.get_by_role("log").locator("img, script").count()) == ("The Inn", 0)
    assert bo.get_by_role("region").evaluate("region => region.scrollWidth") == 390

    ana.route("**/messages", lambda route: route.abort())
    say(ana, "Thanks")
    expect(ana.get_by_text("Not sent.")).to_be_visible()
    ana.get_by_role("textbox").fill("And is there a")
    ana.reload()
    expect(ana.locator(".failed")).to_contain_text("Thanks")
    ana.unroute("**/messages")
    ana.reload()
    expect(bubbles(ana)).to_have_text(["Is there parking?", "Yes, covered parking.", "Thanks", re.compile("Happy to")])
    expect(ana.get_by_role("textbox")).to_have_value("And is there a")
    ana.get_by_role("textbox").clear()
    assert ana.evaluate("sessionStorage.length") == 0
    assert ana.context.cookies() == []


def test_a_failed_send_is_explained_and_its_retry_is_stored_once(installation, open_page):
    installation.env |= {"ROTEIRO_MAX_MESSAGE_CHARACTERS": "50", "ROTEIRO_CHAT_VISITOR_RATE": "3/day"}
    page = open_page(start(installation))
    alert, field = page.get_by_role("alert"), page.get_by_role("textbox")

    say(page, "x" * 51)
    expect(alert).to_contain_text("The limit is 50 characters")
    expect(field).to_have_value("x" * 51)

    def lose_the_answer(route):
        route.fetch()
        route.fulfill(status=502, body="Bad gateway")

    def only_send(route):
        """A poll would find the stored message, and leave nothing to retry."""
        return route.fallback() if route.request.method == "POST" else route.fulfill(status=502)

    page.route("**/messages", lose_the_answer)
    page.route("**/messages", only_send)
    say(page, "Is there parking?")
    expect(page.get_by_text("Not sent.")).to_be_visible()
    expect(alert).to_contain_text("Something went wrong")
    page.unroute("**/messages", lose_the_answer)
    with page.expect_response(lambda response: response.request.method == "POST") as retry:
        page.get_by_role("button", name="Try again").click()
    assert retry.value.json() == {"status": "duplicate"}
    page.unroute("**/messages")
    expect(bubbles(page)).to_have_text(["Is there parking?", "Yes, covered parking."])

    page.context.set_offline(True)
    say(page, "Thanks")
    expect(alert).to_contain_text("No connection")
    expect(page.get_by_text("Not sent.")).to_be_visible()
    page.context.set_offline(False)
    expect(bubbles(page).last).to_contain_text("Happy to help")
    expect(alert).to_be_empty()

    say(page, "One more thing")
    expect(alert).to_contain_text("Too many messages")
    expect(page.locator(".failed")).to_contain_text("One more thing")


def test_the_embed_works_on_an_allowed_site_even_without_storage_and_on_no_other(installation, open_page, site):
    folder, port = site
    url = start(installation, allowed_origins=[f"http://localhost:{port}"])
    (folder / "index.html").write_text(f'<!doctype html><title>Inn</title><script src="{url}/embed.js" async></script>')

    page = open_page(f"http://localhost:{port}/", script=DENY_STORAGE)
    button, chat = page.get_by_role("button", name="Chat with The Inn"), page.frame_locator("iframe")
    button.click()
    expect(chat.get_by_role("textbox")).to_be_focused()
    page.keyboard.type("Is there parking?\n")
    expect(bubbles(chat)).to_have_text(["Is there parking?", "Yes, covered parking."])
    page.keyboard.press("Escape")
    expect(page.locator("iframe")).to_be_hidden()
    expect(button).to_be_focused()

    stranger = open_page(f"http://127.0.0.1:{port}/")
    with stranger.expect_event("requestfailed") as refusal:
        stranger.get_by_role("button", name="Chat with The Inn").click()
    assert (refusal.value.url, refusal.value.failure) == (url, "net::ERR_BLOCKED_BY_RESPONSE")
