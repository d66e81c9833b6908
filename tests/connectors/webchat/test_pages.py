import pytest
from django.utils import translation

from connectors.webchat import pages
from conversations.models import Contact, Conversation

pytestmark = pytest.mark.one_database

ROUTES = [("get", ""), ("get", "/embed.js"), ("post", "/visitors"), ("get", "/messages"), ("post", "/messages")]


@pytest.mark.parametrize(("method", "route"), ROUTES)
def test_an_inbox_of_another_channel_looks_like_no_inbox(hotel, visitor, client, method, route):
    hotel.configure(channel="webhook")
    headers = {"Authorization": f"Bearer {visitor.token}"}
    other, absent = (getattr(client, method)(f"/chat/{slug}{route}", headers=headers) for slug in ("hotel", "none"))
    assert other.status_code == absent.status_code == 404
    assert other.content == absent.content


def test_the_page_shows_the_name_and_welcome_without_their_html(hotel, client):
    hotel.configure(name="Sol & <b>Mar</b>", welcome_text="Ask **anything** <script>alert(1)</script>")
    html = client.get("/chat/hotel").text
    assert "Sol &amp; &lt;b&gt;Mar&lt;/b&gt;" in html
    assert "Ask <strong>anything</strong> &lt;script&gt;" in html


@pytest.mark.parametrize("route", ["", "/embed.js"])
def test_the_language_is_the_inboxes_and_not_the_browsers(hotel, client, monkeypatch, route):
    monkeypatch.setattr(pages, "_", lambda text: f"({translation.get_language()}) {text}")
    hotel.configure(language="pt")
    response = client.get(f"/chat/hotel{route}", headers={"Accept-Language": "en"})
    assert response["Content-Language"] == "pt-br"
    assert "(pt-br) " in response.text
    assert "(en) " not in response.text


def test_looking_stores_nothing_and_sets_no_cookie(visitor, client):
    responses = [client.get("/chat/hotel"), client.get("/chat/hotel/embed.js"), visitor.poll()]
    assert [(response.status_code, len(response.cookies)) for response in responses] == [(200, 0)] * 3
    assert visitor.view == {"messages": [], "typing": False, "person": None}
    assert (Conversation.objects.count(), Contact.objects.count()) == (0, 0)


def test_any_site_may_frame_the_chat_until_some_are_named(hotel, client):
    response = client.get("/chat/hotel")
    assert "X-Frame-Options" not in response
    assert response["Content-Security-Policy"].startswith("default-src 'none'; script-src 'self'; style-src 'self';")
    assert "frame-ancestors" not in response["Content-Security-Policy"]

    hotel.configure(allowed_origins=["https://hotel.example/", "https://*.hotel.example"])
    policy = client.get("/chat/hotel")["Content-Security-Policy"]
    assert policy.endswith("; frame-ancestors 'self' https://hotel.example https://*.hotel.example")


def test_a_name_cannot_break_the_embed_script(hotel, client):
    hotel.configure(name='The "Inn"\u2028')
    response = client.get("/chat/hotel/embed.js")
    assert response["Content-Type"].startswith("text/javascript")
    assert r'"Chat with The \"Inn\"\u2028"' in response.text


def test_the_chats_routes_are_not_in_the_api_schema(hotel):
    paths = hotel.api("schema").json()["paths"]
    assert paths
    assert [path for path in paths if path.startswith("/chat")] == []
