"""A scripted Chatwoot: its bot API on a `Peer`, and the webhooks that it queues, posted to the real URL."""

import hmac
import itertools
import json
import re
import uuid
from datetime import timedelta
from email import message_from_bytes, policy
from html import escape

from django.utils import timezone

from conversations.models import Conversation
from tests.support.hotel import Chat, post
from tests.support.peers import Answer

ACCOUNT, TOKEN, SECRET = 4, "b0tT0kenOfTheHotel", "s3cretThatChatwootMade7"
BOT = {"id": 9, "name": "Roteiro", "type": "agent_bot"}
STAFF = {"id": 21, "name": "Rui", "type": "user"}
CONTACT = {"id": 77, "name": "Ana", "phone_number": "+5511900000077", "email": "ana@example.com", "identifier": None}

_TYPES = ["incoming", "outgoing", "activity", "template"]
_PATH = re.compile(r"/api/v1/accounts/(\d+)/conversations/(\d+)/(\w+)")


def _read_form(request):
    """A form's fields are all text, and any text in `private` is true to Chatwoot's builder."""
    head = f"Content-Type: {request.headers['content-type']}\r\n\r\n".encode()
    body = {"content": "", "private": False, "attachments": []}
    for field in message_from_bytes(head + request.raw, policy=policy.HTTP).iter_parts():
        name, value = field.get_param("name", header="content-disposition"), field.get_payload(decode=True)
        if name == "attachments[]":
            described = {"name": field.get_filename(), "content_type": field.get_content_type(), "size": len(value)}
            body["attachments"].append({"file_type": "file", **described})
        else:
            body[name] = json.loads(value) if name == "content_attributes" else value.decode()
    return body


class Chatwoot:
    """With `is_old` it is 4.11: no signature, no word of a move to pending, HTML content, no labels or typing."""

    def __init__(self, hotel, *, is_old=False):
        self.hotel, self.is_old = hotel, is_old
        self.threads, self.queue, self.calls, self.statuses = {}, [], [], []
        self.faults = {}  # By call: functions that are given the real handling, and answer in its place.
        self.token, self.drops_the_token = TOKEN, False
        self.address = f"/webhooks/chatwoot/{hotel.inbox.slug}" + (f"?secret={SECRET}" if is_old else "")
        self.ids = itertools.count(500)
        hotel.channel.otherwise = self._answer
        hotel.configure(
            channel="chatwoot",
            secret=SECRET,
            chatwoot_url=hotel.channel.url,
            chatwoot_account_id=ACCOUNT,
            chatwoot_access_token=TOKEN,
            chatwoot_secret_in_url=is_old,
        )

    def thread(self, channel="Whatsapp", **contact):
        thread = Thread(self, len(self.threads) + 1, channel, CONTACT | contact)
        self.threads[thread.number] = thread
        return thread

    def post(self, payload, *, secret=SECRET, age=0):
        body = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
        timestamp = str(int(timezone.now().timestamp()) - age)
        digest = hmac.new(secret.encode(), timestamp.encode() + b"." + body, "sha256").hexdigest()
        headers = {
            "X-Chatwoot-Timestamp": timestamp,
            "X-Chatwoot-Signature": f"sha256={digest}",
            "X-Chatwoot-Delivery": str(uuid.uuid4()),
        }
        return post(self.address, body, headers={} if self.is_old else headers)

    def hold(self):
        """Take the queued webhooks, to post them late or never."""
        held, self.queue = self.queue, []
        return held

    def deliver(self, payloads):
        for payload in payloads:
            self.hotel.skip(0.002)
            response = self.post(payload)
            assert response.status_code == 200, response.json()

    def settle(self, seconds=3):
        """Let both sides run until neither has more to tell the other."""
        for _round in range(8):
            self.deliver(self.hold())
            self.hotel.wait(seconds)
            if not self.queue:
                return
        raise AssertionError("the two sides keep answering each other")

    def _answer(self, request):
        if not (path := _PATH.fullmatch(request.path)):
            return Answer(404, b"<html>Not found</html>")
        account, number, call = int(path[1]), int(path[2]), path[3]
        if self.drops_the_token or "api-access-token" not in request.headers:
            return Answer(401, {"errors": ["Sign in first."]})
        if request.headers["api-access-token"] != self.token:
            return Answer(401, {"error": "Invalid Access Token"})
        if self.is_old and call in ("labels", "toggle_typing_status"):
            return Answer(401, {"error": "Access to this endpoint is not authorized for bots"})
        if account != ACCOUNT:
            return Answer(401, {"error": "Bot is not authorized to access this account"})
        if number not in self.threads:
            return Answer(404, {"error": "Resource could not be found"})
        self.calls.append(call)

        def handle():
            if request.headers.get("content-type", "").startswith("multipart/form-data"):
                return self.threads[number]._messages(_read_form(request))
            return getattr(self.threads[number], f"_{call}")(request.json if request.raw else None)

        return self.faults[call].pop(0)(handle) if self.faults.get(call) else handle()


class Thread(Chat):
    """One conversation. What people do in it queues webhooks, which `Chatwoot.settle` delivers."""

    def __init__(self, chatwoot, number, channel, contact):
        super().__init__(chatwoot.hotel, id=str(number))
        self.chatwoot, self.number, self.channel, self.contact = chatwoot, number, channel, contact
        self.there, self.labels, self.messages, self.can_reply = "pending", [], [], True
        self.updated_at = (timezone.now() - timedelta(hours=3)).timestamp()  # Its clock need not agree with ours.

    @property
    def exists_here(self):
        return Conversation.objects.filter(external_id=self.id).exists()

    def sent(self, *, private=False):
        return [one["content"] for one in self.messages if one["sender"] == BOT and one["private"] == private]

    def say(self, text, **fields):
        message = self.customer_writes(text, **fields)
        self.chatwoot.settle()
        return message

    def reply(self, text=None, **fields):
        outcome = self.answer(text, **fields)
        self.chatwoot.settle()
        return outcome

    def customer_writes(self, text, **fields):
        self.can_reply = True
        if self.there in ("resolved", "snoozed"):
            self.move_to("pending" if self.there == "resolved" else "open")
        return self.write(text, message_type="incoming", sender=self.contact, **fields)

    def write(self, text, **fields):
        message = {"id": next(self.chatwoot.ids), "content": text, "message_type": "outgoing", "private": False}
        message |= {"content_type": "text", "content_attributes": {}, "sender": STAFF, "status": "sent", **fields}
        self.messages.append(message)
        self.updated_at += 0.5
        self._queue_message("message_created", message)
        return message

    def update(self, message, **fields):
        message.update(fields)
        self._queue_message("message_updated", message)

    def fail(self, message, error):
        self.update(
            message, status="failed", content_attributes=message["content_attributes"] | {"external_error": error}
        )

    def move_to(self, status):
        if status == self.there:
            return
        self.there, self.updated_at = status, self.updated_at + 0.5
        events = {"open": ["conversation_opened"], "resolved": ["conversation_resolved"]}.get(status, [])
        for event in (
            events if self.chatwoot.is_old else [*events, "conversation_status_changed", "conversation_updated"]
        ):
            self.chatwoot.queue.append({"event": event, **self._snapshot()})

    def set_labels(self, labels):
        self.labels, self.updated_at = labels, self.updated_at + 0.5
        if not self.chatwoot.is_old:
            self.chatwoot.queue.append({"event": "conversation_updated", **self._snapshot()})

    def _queue_message(self, event, message):
        payload = {key: value for key, value in message.items() if key != "status"}
        if self.chatwoot.is_old and self.channel in ("WebWidget", "Email") and message["content"]:
            payload["content"] = "".join(f"<p>{escape(part)}</p>\n" for part in message["content"].split("\n\n"))
        payload |= {"event": event, "account": {"id": ACCOUNT}, "inbox": {"id": 2}, "conversation": self._snapshot()}
        self.chatwoot.queue.append(json.loads(json.dumps(payload)))

    def _snapshot(self):
        public = [one for one in self.messages if not one["private"]][-1:]
        return {
            "id": self.number,
            "status": self.there,
            "channel": f"Channel::{self.channel}",
            "can_reply": self.can_reply,
            "labels": list(self.labels),
            "updated_at": self.updated_at,
            "contact_inbox": {"source_id": "5511900000077", "pubsub_token": "the-customers-own-token"},
            "meta": {"sender": self.contact | {"type": "contact"}, "assignee": None if self.chatwoot.is_old else BOT},
            "messages": [
                one | {"message_type": _TYPES.index(one["message_type"]), "account_id": ACCOUNT} for one in public
            ],
            **({} if self.chatwoot.is_old else {"account": {"id": ACCOUNT}}),
        }

    def _messages(self, body):
        assert "source_id" not in body, "Chatwoot would store it and never send it"
        content = re.sub(r"\{\{.*?\}\}|\{%.*?%\}", lambda tag: CONTACT["email"] * ("email" in tag[0]), body["content"])
        files = {"attachments": body["attachments"]} if "attachments" in body else {}
        message = self.write(
            content, sender=BOT, private=body["private"], content_attributes=body["content_attributes"], **files
        )
        message["received_at"] = timezone.now().timestamp()
        if not self.can_reply and not body["private"]:
            self.fail(message, "131047: Re-engagement message")
        return Answer(200, {"id": message["id"], "message_type": 1})

    def _toggle_status(self, body):
        self.chatwoot.statuses.append(body.get("status"))
        self.move_to(body.get("status") or ("resolved" if self.there == "open" else "open"))
        return Answer(200, {"payload": {"success": None, "current_status": self.there}})

    def _labels(self, body):
        if body:
            self.set_labels(body["labels"])
        return Answer(200, {"payload": self.labels})

    def _toggle_typing_status(self, body):
        return Answer(200)
