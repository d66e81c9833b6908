import pytest
from playwright.sync_api import expect

from conversations.models import Conversation
from plumbing.admin.display import list_url

FOR_A_PERSON = "quero falar com um atendente"


@pytest.mark.browser
def test_a_refresh_keeps_ticks_typing_and_place_and_the_ticked_are_labelled(hotel, boss, live_server, open_page):
    chats = [hotel.chat() for _ in range(6)]
    for number, chat in enumerate(chats[:5]):
        chat.post(FOR_A_PERSON, sender={"id": chat.id, "name": f"Guest {number}"})
    hotel.wait()
    page = open_page("about:blank", viewport={"width": 390, "height": 420}, has_touch=True)
    page.context.add_cookies([{"name": "sessionid", "value": boss.cookies["sessionid"].value, "url": live_server.url}])
    page.clock.install()
    page.goto(f"{live_server.url}{list_url(Conversation)}?waiting=yes")
    page.get_by_role("searchbox").fill("half typ")
    page.get_by_label("Tick Guest 4").tap()
    page.get_by_label("Tick Guest 3").tap()
    watched = page.get_by_role("link", name="Guest 3")
    place = watched.bounding_box()["y"]

    for chat in (chats[0], chats[1], chats[4]):
        chat.act("resolve")
    chats[5].say(FOR_A_PERSON)
    page.clock.fast_forward(11_000)
    expect(page.get_by_role("link", name="Ana")).to_be_attached()
    assert page.title().startswith("(3) ")
    assert watched.bounding_box()["y"] == pytest.approx(place, abs=2)
    expect(page.get_by_role("searchbox")).to_have_value("half typ")
    expect(page.locator("[data-left-as]").get_by_label("Tick Guest 4")).to_be_checked()

    page.get_by_role("button", name="Label", exact=True).tap()
    page.get_by_label("Choose a label").fill("VIP")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Label “VIP” added: 2 conversations.")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
