"""Files and parts in the chat, embedded in another site and used by keyboard."""

import re

import pytest
from axe_playwright_python.base import AXE_SCRIPT
from django.utils import timezone
from playwright.sync_api import expect

from conversations.channels.parts import ChoicesPart, FilePart, LocationPart
from conversations.engine.ownership import reply_as_staff
from conversations.models import Conversation, Message
from plumbing.files import save_file
from tests.connectors.webchat.test_browser import PHONE, SCRIPT, site  # noqa: F401
from tests.connectors.webchat.test_files import pdf
from tests.plumbing.test_photos import HEIC, sideways_photo

pytestmark = pytest.mark.browser

VIOLATIONS = (
    "async () => (await axe.run()).violations.flatMap(({id, nodes}) => nodes.map(({html}) => `${id}: ${html}`))"
)


def attach(page, button, name, content, media_type):
    with page.expect_file_chooser() as chooser:
        button.press("Enter")
    chooser.value.set_files({"name": name, "mimeType": media_type, "buffer": content})


def test_files_go_both_ways_and_a_choice_is_answered_once(hotel, live_server, open_page, site):  # noqa: F811
    folder, port = site
    script = f"{live_server.url}/chat/{hotel.inbox.slug}/embed.js"
    (folder / "index.html").write_text(f'<!doctype html><title>Inn</title><script src="{script}" async></script>')
    page = open_page(f"http://127.0.0.1:{port}/", **PHONE)
    asked, chat = [], page.frame_locator("iframe")
    page.on("request", lambda request: asked.append(request.url))
    page.on("filechooser", lambda chooser: None)  # Playwright takes a moment to begin intercepting them.
    page.get_by_role("button").click()
    expect(chat.get_by_role("button", name="Close the chat")).to_be_visible()
    clip, box = chat.get_by_role("button", name="Attach a photo or a file"), chat.get_by_role("textbox")

    attach(page, clip, "a.exe", b"MZ\0", "application/octet-stream")
    chat.get_by_role("button", name="Remove the file").press("Enter")
    expect(clip).to_be_focused()
    attach(page, clip, "IMG_1.HEIC", HEIC, "image/heic")
    box.fill("My tooth")
    box.press("Enter")
    expect(chat.get_by_role("img", name="IMG_1.jpg")).to_have_js_property("naturalHeight", 128)

    now = timezone.now()
    parts = [
        FilePart.from_file(save_file(sideways_photo(), name="room.jpg", now=now), SCRIPT),
        FilePart.from_file(save_file(pdf(), name="menu.pdf", now=now)),
        LocationPart(-23.5, -46.6, "The Inn", SCRIPT),
        ChoicesPart("When?", ("Today", SCRIPT)),
    ]
    reply_as_staff(Conversation.objects.get().pk, "Here it is.", now=now, by=None, parts=parts)
    hotel.wait()
    page.reload()
    page.get_by_role("button").click()
    for name in ("IMG_1.jpg", "room.jpg"):
        chat.get_by_role("img", name=name).scroll_into_view_if_needed()
        expect(chat.get_by_role("img", name=name)).to_have_js_property("naturalHeight", 128)
    expect(chat.get_by_role("link", name="Open the map")).to_have_attribute("href", parts[2].url)
    chat.get_by_role("button", name="room.jpg").press("Enter")
    expect(chat.get_by_role("dialog")).to_be_visible()
    page.keyboard.press("Escape")  # Closes the picture, and not the chat.
    expect(chat.get_by_role("button", name="room.jpg")).to_be_focused()
    with page.expect_download() as download:
        chat.get_by_role("button", name="Download menu.pdf").press("Enter")
    assert (download.value.suggested_filename, download.value.path().read_bytes()) == ("menu.pdf", pdf())

    attach(page, clip, "b.jpg", sideways_photo(), "image/jpeg")
    frame = page.frames[1]
    frame.evaluate(f"{AXE_SCRIPT}; null")
    for theme in ("light", "dark"):
        page.emulate_media(color_scheme=theme)
        assert frame.evaluate(VIOLATIONS) == []

    today = chat.get_by_role("button", name="Today")
    with page.expect_response(lambda response: response.request.method == "POST"):
        today.press("Enter")
        page.keyboard.press("Enter")
    expect(today).to_be_disabled()
    expect(today).to_be_focused()
    expect(chat.locator(".visitor .bubble")).to_have_text([re.compile("My tooth"), "Today"])
    assert Message.objects.filter(text="Today").count() == 1
    assert chat.locator("[onerror]").count() == 0
    assert all(url.removeprefix("blob:").startswith((live_server.url, f"http://127.0.0.1:{port}")) for url in asked)


def test_a_file_that_does_not_go_is_explained_and_its_text_is_kept(hotel, live_server, open_page):
    hotel.configure(language="es")
    page = open_page(f"{live_server.url}/chat/{hotel.inbox.slug}", **PHONE)
    clip, box, alert = (
        page.get_by_role("button", name="Adjuntar"),
        page.get_by_role("textbox"),
        page.get_by_role("alert"),
    )

    box.fill("Mi receta")
    attach(page, clip, "a.exe", b"MZ\0", "application/octet-stream")
    box.press("Enter")
    expect(alert).to_contain_text("No aceptamos este tipo de archivo")
    expect(box).to_have_value("Mi receta")

    page.route("**/files", lambda route: route.abort())
    attach(page, clip, "receta.pdf", pdf(), "application/pdf")
    box.press("Enter")
    expect(page.locator(".failed")).to_contain_text("receta.pdf")
    page.on("dialog", lambda dialog: dialog.accept())  # The warning before leaving.
    page.reload()
    expect(alert).to_contain_text("Su archivo no se envió")
    expect(box).to_have_value("Mi receta")
    assert Message.objects.count() == 0
