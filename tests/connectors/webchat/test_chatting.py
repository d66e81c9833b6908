import pytest
from django.conf import settings
from django.utils import timezone

from connectors.webchat import transcript
from conversations.engine.ownership import reply_as_staff, take
from conversations.models import Message


def test_a_question_is_answered_with_its_markdown_rendered(visitor):
    visitor.say("Is there **parking**?").reply("Yes, **covered** <img src=x>")
    question, answer = visitor.view["messages"]
    assert (question["author"], question["text"], question.get("html")) == ("visitor", "Is there **parking**?", None)
    assert (answer["author"], answer["html"]) == ("bot", "<p>Yes, <strong>covered</strong> &lt;img src=x&gt;</p>")


def test_the_bot_is_typing_from_the_message_until_the_reply_has_left(hotel, visitor):
    visitor.post("Hello")
    assert visitor.view["typing"]
    chat = visitor.say("Is there parking?")
    assert visitor.view["typing"]
    assert chat.answer("Yes, covered.") == "accepted"
    assert (visitor.view["typing"], len(visitor.lines)) == (True, 2)
    hotel.wait()
    assert (visitor.view["typing"], len(visitor.lines)) == (False, 3)


def test_a_deliberate_silence_ends_the_typing(visitor):
    visitor.say("ok").reply(type="silent")
    assert (visitor.view["typing"], visitor.lines) == (False, [("visitor", "ok")])


def test_the_visitor_follows_a_person_being_called_joining_and_leaving(hotel, visitor):
    chat = visitor.say("My room is cold")
    chat.reply(type="handoff", reason="Heating")
    visitor.say("Anyone there?")
    assert (visitor.view["person"], visitor.view["typing"]) == ("called", False)

    reply_as_staff(chat.row.pk, "On my way.", now=timezone.now(), by=None)
    hotel.wait()
    assert visitor.view["person"] == "joined"
    assert [author for author, _text in visitor.lines] == ["visitor", "bot", "visitor", "staff"]

    chat.act("resolve")
    assert visitor.view["person"] is None


def test_a_retry_with_the_same_id_is_stored_once(visitor):
    assert [visitor.post("Hello", id="abc123").status_code for _try in range(2)] == [202, 200]
    assert [message["id"] for message in visitor.view["messages"]] == ["abc123"]


def test_an_unchanged_conversation_costs_two_queries_and_no_body(visitor, django_assert_num_queries):
    visitor.say("Is there parking?").reply("Yes, covered.")
    with django_assert_num_queries(3):
        first = visitor.poll()
    with django_assert_num_queries(2):
        second = visitor.poll(first["ETag"])
    assert (second.status_code, second.content) == (304, b"")
    assert "no-store" in first["Cache-Control"]
    assert visitor.poll(f"W/{first['ETag']}").status_code == 304  # As a compressing proxy rewrites it.


def test_every_visible_change_moves_the_etag(hotel, visitor):
    chat = visitor.say("Is there parking?")
    chat.answer("Yes, covered.")
    visitor.post("Thanks")  # The queued reply is older than this, yet appears later.
    for change in (hotel.wait, lambda: take(chat.row.pk, now=timezone.now()), lambda: visitor.post("Hello?")):
        etag = visitor.poll()["ETag"]
        change()
        assert visitor.poll(etag).status_code == 200


def test_a_long_conversation_shows_its_latest_messages(visitor, monkeypatch):
    monkeypatch.setattr(transcript, "MOST_MESSAGES", 2)
    for text in ("one", "two", "three"):
        visitor.post(text)
    assert visitor.lines == [("visitor", "two"), ("visitor", "three")]


@pytest.mark.parametrize(
    ("fields", "code", "field"),
    [
        ({"text": " \n "}, "blank", "text"),
        ({"text": None}, "null", "text"),
        ({"text": ["Hello"]}, "invalid", "text"),
        ({"text": "x" * (settings.MAX_MESSAGE_CHARACTERS + 1)}, "max_length", "text"),
        ({"text": "Hello", "id": ""}, "blank", "id"),
        ({"text": "Hello", "id": "event:paid"}, "invalid", "id"),
    ],
)
def test_a_bad_message_is_refused_with_its_field(visitor, fields, code, field):
    response = visitor.post(**fields)
    assert (response.status_code, response.json()["error"]["code"]) == (400, code)
    assert response.json()["error"]["field"] == field
    assert not Message.objects.exists()


def test_the_longest_message_and_odd_characters_are_kept(visitor):
    longest = "🙂" * settings.MAX_MESSAGE_CHARACTERS
    visitor.post(longest)
    visitor.post("a\x00b\nمرحبا")
    assert visitor.lines == [("visitor", longest), ("visitor", "a\ufffdb\nمرحبا")]
