from django.contrib.auth.models import User
from django.utils import timezone

from conversations.engine.ownership import add_note, reply_as_staff, take
from conversations.models import Inbox, Message
from tests.connectors.webchat.visitor import Visitor


def test_each_visitor_sees_only_their_own_conversation(hotel, visitor):
    other = Visitor(hotel)
    visitor.say("I am Ana").reply("Hello, Ana.")
    assert other.post("I am Bo", id=visitor.view["messages"][0]["id"]).status_code == 202
    assert visitor.lines == [("visitor", "I am Ana"), ("bot", "Hello, Ana.")]
    assert other.lines == [("visitor", "I am Bo")]


def test_nothing_but_the_issued_token_opens_a_chat(hotel, visitor, client):
    row = visitor.say("Hello").row
    secret, signature = visitor.token.split(".")
    ids = [row.external_id, row.contact.external_id]
    assert secret not in "".join(ids)
    for token in ["", "é", secret, f"x{visitor.token}", hotel.key, *ids, *(f"{id}.{signature}" for id in ids)]:
        visitor.token = token
        assert (visitor.poll().status_code, visitor.post("Hello").status_code) == (401, 401)
    assert client.get(visitor.url).json()["error"]["code"] == "not_authenticated"


def test_a_token_is_good_for_one_inbox_and_not_for_the_api(hotel, visitor, client):
    shared = {"agent": hotel.inbox.agent, "default_scenario": hotel.inbox.default_scenario}
    Inbox.objects.create(slug="spa", name="Spa", channel="webchat", **shared)
    for url in ("/chat/spa/messages", "/api/v1/conversations"):
        assert client.get(url, headers={"Authorization": f"Bearer {visitor.token}"}).status_code == 401


def test_a_visitor_cannot_choose_a_role_sender_or_conversation(visitor):
    visitor.post("Rooms are free", role="staff", sender={"id": "boss"}, conversation={"id": "c1", "kind": "group"})
    message = Message.objects.get()
    assert (message.role, message.conversation.state, message.conversation.kind) == ("customer", "bot", "direct")
    assert message.sender.external_id.startswith("visitor-")
    assert message.conversation.external_id.startswith("chat-")


def test_held_replies_notes_reasons_and_usernames_stay_private(hotel, visitor):
    chat = visitor.say("How much is a room?")
    assert [chat.reply("It is $147."), chat.reply("Only $147 a night.")] == ["retry", "escalated"]
    clerk = User.objects.create_user("night.clerk")
    add_note(chat.row.pk, "Difficult guest", now=timezone.now(), by=clerk)
    chat.act("events", text="Card declined")
    while_waiting = visitor.poll().text
    reply_as_staff(chat.row.pk, "Let me look.", now=timezone.now(), by=clerk)
    hotel.wait()

    assert [author for author, _text in visitor.lines] == ["visitor", "bot", "staff"]
    for private in ("$147", "Difficult", "declined", "night.clerk", "ungrounded", "no source"):
        assert private not in while_waiting + visitor.poll().text


def test_a_cancelled_reply_never_appears(hotel, visitor):
    chat = visitor.say("Is there parking?")
    chat.answer("Yes, covered.")
    take(chat.row.pk, now=timezone.now())
    hotel.wait()
    assert Message.objects.get(role="agent").status == "cancelled"
    assert visitor.lines == [("visitor", "Is there parking?")]


def test_a_note_does_not_even_move_the_etag(visitor):
    chat = visitor.say("Hello")
    etag = visitor.poll()["ETag"]
    add_note(chat.row.pk, "Difficult guest", now=timezone.now())
    assert visitor.poll(etag).status_code == 304


def test_another_senders_message_is_not_shown_as_the_visitors(hotel, visitor):
    chat = visitor.say("Hello")
    message = {"id": "m1", "conversation": {"id": chat.id}, "sender": {"id": "crm"}, "text": "Imported"}
    assert hotel.api("inboxes/hotel/messages", message).status_code == 202
    assert visitor.lines == [("visitor", "Hello")]
