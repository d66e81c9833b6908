"""A scripted Evolution API 2.3 with one instance. It refuses what the real one would.

    with running_evolution() as evolution:            # Paired. With `state=None` there is no instance yet.
        ...                                           # Give the inbox its `url`, `instance` and `token`.
        evolution.set_webhook(url, secret)            # Or let the inbox's page do that.
        evolution.write(Person("5531990000001"), "Oi")
        evolution.flush()                             # Posts the queued webhooks, and keeps those to be tried again.
        evolution.sent                                # What reached WhatsApp.

Nothing is posted until `flush`, so reorder or repeat `pending` at will. To make sends fail, append to `faults`, which
gives each send the next one, or set `choose_fault`. A number in `unknown_numbers` has no WhatsApp.
"""

import base64
import binascii
import json
import re
import secrets
import threading
import time
import urllib.error
import urllib.request
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import Enum, auto
from http import HTTPStatus
from http.client import HTTPException
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from benchmarks.stage.stand_in import Answer, Received, stand_in

Json = dict[str, Any]
Post = Callable[[str, bytes, dict[str, str]], int]  # Takes a URL, a body and headers. Gives the status, or 0 for none.

EVENTS = (
    *("MESSAGES_UPSERT", "MESSAGES_UPDATE", "MESSAGES_EDITED", "MESSAGES_DELETE", "MESSAGES_SET", "SEND_MESSAGE"),
    *("CONNECTION_UPDATE", "QRCODE_UPDATED", "GROUP_PARTICIPANTS_UPDATE", "PRESENCE_UPDATE", "CALL"),
)
_NINTH_DIGIT = re.compile(r"^(55(?:3[1-9]|[4-9]\d))9([7-9]\d{7})$")  # Dropped only from bare digits.
_FINAL_STATUSES = (400, 401, 403, 404, 422)
_PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
_REQUIRED: dict[str, Json] = {
    "sendText": {"number": str, "text": str},
    "sendMedia": {"number": str, "mediatype": str, "media": str},
    "sendWhatsAppAudio": {"number": str, "audio": str},
    "sendLocation": {"number": str, "latitude": float | int, "longitude": float | int, "name": str, "address": str},
    "sendReaction": {"key": dict, "reaction": str},
    "sendPresence": {"number": str, "presence": str, "delay": int},
}


class Fault(Enum):
    UNAVAILABLE = auto()  # 503 from a proxy. Nothing leaves.
    ERROR_BEFORE_SENDING = auto()  # 400. Nothing leaves.
    ERROR_AFTER_SENDING = auto()  # The same 400, but the message leaves and is echoed.
    SILENCE_BEFORE_SENDING = auto()  # No answer for `hang_seconds`, then it hangs up. Nothing leaves.
    SILENCE_AFTER_SENDING = auto()  # The same, but the message leaves and is echoed.
    REJECTED_LATER = auto()  # 201, and then the status ERROR. It is not added to `sent`.


@dataclass(frozen=True)
class Person:
    number: str = ""  # Empty for someone whose number is hidden.
    name: str = "Bia"
    lid: str = ""  # Digits.

    @property
    def jid(self) -> str:
        return f"{self.number}@s.whatsapp.net" if self.number else f"{self.lid}@lid"

    @property
    def group_jid(self) -> str:
        return f"{self.lid}@lid" if self.lid else self.jid


@dataclass(frozen=True)
class Group:
    jid: str
    subject: str
    members: Sequence[Person]


@dataclass(frozen=True)
class Sent:
    id: str
    to: str  # A JID.
    action: str
    text: str  # Or the caption.
    body: Json = field(repr=False)


class _Refusal(Exception):
    def __init__(self, status: int, message: Any) -> None:
        body = {"status": status, "error": HTTPStatus(status).phrase, "response": {"message": message}}
        self.answer = Answer(status, body)


class FakeEvolution:
    def __init__(self, *, instance: str = "loja", state: str | None = "open") -> None:
        self.url, self.instance, self.state = "", instance, state
        self.global_key, self.token = f"global-{secrets.token_hex(8)}", f"TOKEN-{secrets.token_hex(8)}"
        self.owner = Person("551130000000", "Loja", "99887766554433")
        self.webhook: Json | None = None
        self.groups: dict[str, Group] = {}
        self.unknown_numbers: set[str] = set()
        self.sends_to_lids = True  # Some versions say that a LID does not exist.
        self.keeps_lids = False  # 2.3 writes the number over the LID in a direct message. 2.4 gives both.
        self.needs_licence = False
        self.faults = deque[Fault]()
        self.choose_fault: Callable[[], Fault | None] = lambda: None
        self.hang_seconds = 0.0
        self.pending = deque[Json]()
        self.sent: list[Sent] = []
        self.requests: list[Received] = []
        self.qr_count, self._pairing_number = 0, ""
        self._stored: dict[str, Json] = {}
        self._lids: dict[str, str] = {}  # By number. Statuses name a chat by its LID.
        self._media: dict[str, bytes] = {}
        self._closing = threading.Event()

    # What people and phones do. Those that send a message return its id.

    def write(
        self,
        person: Person,
        content: str | Json,
        *,
        group: Group | None = None,
        media: bytes | None = None,
        quoting: str = "",
        mentioning: Sequence[Person] = (),
        age_seconds: float = 0,
    ) -> str:
        """`content` is a text, or a message such as `{"imageMessage": {…}}`, whose file is `media`."""
        key: Json = {"remoteJid": person.jid, "fromMe": False}
        if group:
            key |= {"remoteJid": group.jid, "participant": person.group_jid}
            key |= {"participantAlt": person.jid} if person.lid and person.number else {}
        elif person.lid and person.number:
            key |= {"remoteJidAlt": f"{person.lid}@lid" if self.keeps_lids else person.jid}
            self._lids[person.jid] = person.group_jid
        context: Json = {"mentionedJid": [one.group_jid for one in mentioning]} if mentioning else {}
        if quoting:
            context |= {"stanzaId": quoting, "quotedMessage": self._stored[quoting]["message"]}
        data = self._store(key, content, person.name, media=media, context=context, age_seconds=age_seconds)
        self.emit("messages.upsert", data)
        return str(data["key"]["id"])

    def type_on_phone(self, chat: Person | Group, content: str | Json, *, age_seconds: float = 0) -> str:
        data = self._store({"remoteJid": chat.jid, "fromMe": True}, content, self.owner.name, age_seconds=age_seconds)
        self.emit("messages.upsert", data)
        return str(data["key"]["id"])

    def edit(self, message_id: str, text: str) -> None:
        """The key is as the editor's phone has it: from them, and in a direct chat addressed to us."""
        chat = self._stored[message_id]["key"]["remoteJid"]
        key = {"remoteJid": chat if chat in self.groups else self.owner.jid, "fromMe": True, "id": message_id}
        edit = {"editedMessage": {"conversation": text}, "timestampMs": str(int(time.time() * 1000))}
        self.emit("messages.edited", {"key": key, "type": 14, **edit})

    def delete(self, message_id: str) -> None:
        key = self._stored[message_id]["key"]
        self.emit("messages.edited", {"key": {**key, "fromMe": True}, "type": 0})
        self.emit("messages.delete", {**key, "status": "DELETED"})

    def report_status(self, message_id: str, status: str) -> None:
        key = self._stored[message_id]["key"]
        chat = self._lids.get(key["remoteJid"], key["remoteJid"])
        update = {"keyId": message_id, "remoteJid": chat, "fromMe": key["fromMe"], "status": status}
        self.emit("messages.update", {**update, "messageId": secrets.token_hex(12)})

    def add_group(self, subject: str, *members: Person) -> Group:
        group = Group(f"12036300000000{len(self.groups):04}@g.us", subject, members)
        self.groups[group.jid] = group
        return group

    def pair(self) -> None:
        """The phone scans the code, or comes back."""
        self.state = "open"
        self.emit("connection.update", {"state": "open", "statusReason": 200, "wuid": self.owner.jid})

    def log_out(self) -> None:
        """A mere loss of connection fires no event: for that, set `state` to "connecting"."""
        self.state = "close"
        self.emit("connection.update", {"state": "close", "statusReason": 401})

    # The webhook.

    def set_webhook(self, url: str, secret: str) -> None:
        self.webhook = {"enabled": True, "url": url, "headers": {"Authorization": f"Bearer {secret}"}, "events": EVENTS}

    def emit(self, event: str, data: Any) -> None:
        hook = self.webhook
        if hook and hook["enabled"] and event.upper().replace(".", "_").replace("-", "_") in hook["events"]:
            about = {"instance": self.instance, "sender": self.owner.jid, "server_url": self.url, "apikey": self.token}
            self.pending.append({"event": event, "data": data, "destination": hook["url"], **about})

    def flush(self, post: Post | None = None) -> list[int]:
        """Tries each queued webhook once, and gives the statuses. Several threads may call it."""
        statuses = []
        for _ in range(len(self.pending)):
            try:
                event = self.pending.popleft()
            except IndexError:
                break
            assert self.webhook
            headers = {"Content-Type": "application/json", **self.webhook["headers"]}
            statuses.append(status := (post or _post)(event["destination"], json.dumps(event).encode(), headers))
            if not 200 <= status < 300 and status not in _FINAL_STATUSES:
                self.pending.append(event)
        return statuses

    # The API.

    def answer(self, request: Received) -> Answer | None:
        self.requests.append(request)
        address = urlsplit(request.path)
        area, action, instance = [*map(unquote, address.path.split("/")[1:]), "", ""][:3]
        try:
            if self.needs_licence:
                return Answer(503, {"error": "service not activated", "code": "LICENSE_REQUIRED"})
            if not (handle := self._routes().get((request.method, area, action))):
                raise _Refusal(404, [f"Cannot {request.method} {address.path}"])
            self._authorize(request.headers.get("apikey"), None if action == "create" else instance)
            return handle(action, request.json if request.raw else dict(parse_qsl(address.query)))
        except _Refusal as refusal:
            return refusal.answer

    def close(self) -> None:
        self._closing.set()

    def _routes(self) -> dict[tuple[str, str, str], Callable[[str, Json], Answer | None]]:
        return {
            ("POST", "instance", "create"): self._create,
            ("GET", "instance", "connect"): self._connect,
            ("GET", "instance", "connectionState"): self._connection_state,
            ("DELETE", "instance", "logout"): self._logout,
            ("GET", "webhook", "find"): lambda *_: Answer(200, self.webhook or b""),
            ("POST", "webhook", "set"): self._set_webhook,
            ("POST", "chat", "sendPresence"): self._send_presence,
            ("POST", "chat", "getBase64FromMediaMessage"): self._get_media,
            ("POST", "chat", "findMessages"): self._find_messages,
            ("GET", "group", "participants"): self._participants,
            ("GET", "group", "fetchAllGroups"): self._all_groups,
            **{("POST", "message", action): self._send for action in _REQUIRED if action != "sendPresence"},
        }

    def _authorize(self, key: str | None, instance: str | None) -> None:
        """The instance is looked up before the key is read."""
        if instance is not None and (instance != self.instance or self.state is None):
            raise _Refusal(404, [f'The "{instance}" instance does not exist'])
        if key != self.global_key and (instance is None or key != self.token):
            raise _Refusal(401, "Unauthorized")

    def _create(self, action: str, body: Json) -> Answer:
        if self.state is not None and body.get("instanceName") == self.instance:
            raise _Refusal(403, [f'This name "{self.instance}" is already in use.'])
        if body.get("integration") != "WHATSAPP-BAILEYS" or not body.get("instanceName"):
            raise _Refusal(400, ["Invalid integration"])
        self.instance, self.state, self.webhook = body["instanceName"], "close", None
        return Answer(201, {"instance": {"instanceName": self.instance, "status": "close"}, "hash": self.token})

    def _connection_state(self, action: str, query: Json) -> Answer:
        return Answer(200, {"instance": {"instanceName": self.instance, "state": self.state}})

    def _connect(self, action: str, query: Json) -> Answer:
        """`number` is read only by the call that starts the pairing, which has no code yet."""
        if self.state == "open":
            return self._connection_state(action, query)
        if self.state == "close":
            self.state, self.qr_count, self._pairing_number = "connecting", 1, query.get("number", "")
            self.emit("connection.update", {"state": "connecting", "statusReason": 200})
            return Answer(200, {"count": 0})
        code = {"code": f"2@{self.qr_count}", "base64": f"data:image/png;base64,{_PIXEL}", "count": self.qr_count}
        return Answer(200, {**code, "pairingCode": f"WZYEH1Y{self.qr_count}" if self._pairing_number else None})

    def _logout(self, action: str, query: Json) -> Answer:
        if self.state == "close":
            raise _Refusal(400, [f'The "{self.instance}" instance is not connected'])
        self.log_out()
        return Answer(200, {"status": "SUCCESS", "error": False, "response": {"message": "Instance logged out"}})

    def _set_webhook(self, action: str, body: Json) -> Answer:
        hook = body.get("webhook") or {}
        if not {"enabled", "url"} <= hook.keys() or not set(hook.get("events", ())) <= set(EVENTS):
            raise _Refusal(400, [['instance requires property "webhook"']])
        self.webhook = {
            **{"enabled": hook["enabled"], "url": hook["url"], "headers": hook.get("headers")},
            **{"webhookByEvents": hook.get("byEvents", False), "webhookBase64": hook.get("base64", False)},
            "events": hook.get("events") or EVENTS,
        }
        return Answer(201, self.webhook)

    def _participants(self, action: str, query: Json) -> Answer:
        if self.state != "open" or not (group := self.groups.get(query.get("groupJid", ""))):
            raise _Refusal(404, ["No participants", "Error: item-not-found"])
        listed = [
            {"id": one.group_jid, "admin": None} | ({"phoneNumber": one.jid} if one.lid and one.number else {})
            for one in (*group.members, self.owner)
        ]
        return Answer(200, {"participants": listed})

    def _all_groups(self, action: str, query: Json) -> Answer:
        if query.get("getParticipants") not in ("true", "false"):
            raise _Refusal(400, ["The getParticipants needs to be informed in the query"])
        if self.state != "open":
            raise _Refusal(500, "Connection Closed")
        groups = self.groups.values()
        return Answer(200, [{"id": one.jid, "subject": one.subject, "size": len(one.members) + 1} for one in groups])

    def _find_messages(self, action: str, body: Json) -> Answer:
        found = self._stored.get(body["where"]["key"]["id"])
        return Answer(200, {"messages": {"total": int(bool(found)), "records": [found] if found else []}})

    def _get_media(self, action: str, body: Json) -> Answer:
        message_id = body.get("message", {}).get("key", {}).get("id")
        if message_id not in self._media:
            raise _Refusal(400, ["Message not found"])
        kind = self._stored[message_id]["messageType"]
        about = {"mediaType": kind, "mimetype": self._stored[message_id]["message"][kind].get("mimetype")}
        return Answer(201, {**about, "base64": base64.b64encode(self._media[message_id]).decode()})

    def _send_presence(self, action: str, body: Json) -> Answer:
        _validate(action, body)
        self._find_recipient(body["number"])
        return Answer(201, {"presence": body["presence"]})

    def _send(self, action: str, body: Json) -> Answer | None:
        _validate(action, body)
        content = _content(action, body)
        to = self._find_recipient(body["key"].get("remoteJid", "") if action == "sendReaction" else body["number"])
        fault = self.faults.popleft() if self.faults else self.choose_fault()
        if fault == Fault.UNAVAILABLE:
            return Answer(503, b"<html>Service Unavailable</html>")
        if fault not in (Fault.ERROR_BEFORE_SENDING, Fault.SILENCE_BEFORE_SENDING):
            data = self._store({"remoteJid": to, "fromMe": True}, content, "Você")
            data["status"] = "PENDING"
            if fault != Fault.REJECTED_LATER:
                text = body.get("text") or body.get("caption") or body.get("reaction") or ""
                self.sent.append(Sent(data["key"]["id"], to, action, text, body))
            self.emit("send.message", data)
            self.report_status(data["key"]["id"], "ERROR" if fault == Fault.REJECTED_LATER else "DELIVERY_ACK")
        if fault in (Fault.ERROR_BEFORE_SENDING, Fault.ERROR_AFTER_SENDING):
            raise _Refusal(400, ["Error: Timed Out"])
        if fault in (Fault.SILENCE_BEFORE_SENDING, Fault.SILENCE_AFTER_SENDING):
            self._closing.wait(self.hang_seconds)
            return None
        return Answer(201, data)

    def _find_recipient(self, number: str) -> str:
        if self.state != "open":
            raise _Refusal(500, "Connection Closed")
        jid = number if "@" in number else _NINTH_DIGIT.sub(r"\1\2", number) + "@s.whatsapp.net"
        digits, _, server = jid.partition("@")
        if server == "g.us" and jid not in self.groups:
            raise _Refusal(400, ["[object Object]"])
        is_refused_lid = server == "lid" and not self.sends_to_lids
        if is_refused_lid or digits in self.unknown_numbers or not digits.isdecimal():
            raise _Refusal(400, [{"exists": False, "jid": jid, "number": number}])
        return jid

    def _store(
        self,
        key: Json,
        content: str | Json,
        name: str,
        *,
        media: bytes | None = None,
        context: Json | None = None,
        age_seconds: float = 0,
    ) -> Json:
        message = {"conversation": content} if isinstance(content, str) else content
        message_id = f"3EB0{secrets.token_hex(9).upper()}"
        self._stored[message_id] = {
            **{"key": {**key, "id": message_id}, "pushName": name, "contextInfo": context or None},
            **{"message": {**message, "messageContextInfo": {}}, "messageType": next(iter(message))},
            "messageTimestamp": int(time.time() - age_seconds),
        }
        if media is not None:
            self._media[message_id] = media
        return self._stored[message_id]


@contextmanager
def running_evolution(**options: Any) -> Iterator[FakeEvolution]:
    evolution = FakeEvolution(**options)
    with stand_in(evolution.answer) as evolution.url:
        try:
            yield evolution
        finally:
            evolution.close()


def _validate(action: str, body: Json) -> None:
    for name, kind in _REQUIRED[action].items():
        if not isinstance(body.get(name), kind):
            raise _Refusal(400, [[f'instance requires property "{name}"']])


def _content(action: str, body: Json) -> Json:
    if action == "sendText":
        if not body["text"].strip():
            raise _Refusal(400, ["Text is required"])
        return {"conversation": body["text"]}
    if action == "sendReaction":
        return {"reactionMessage": {"key": body["key"], "text": body["reaction"]}}
    if action == "sendLocation":
        place = {"degreesLatitude": body["latitude"], "degreesLongitude": body["longitude"]}
        return {"locationMessage": {**place, "name": body["name"], "address": body["address"]}}
    try:
        base64.b64decode(body.get("media") or body.get("audio", ""), validate=True)
    except binascii.Error:
        raise _Refusal(400, ["Owned media must be a url or base64"]) from None
    if (kind := body.get("mediatype", "audio")) not in ("image", "video", "document", "audio"):
        raise _Refusal(400, [["mediatype is not one of enum values: image,document,video,audio"]])
    if kind == "document" and not body.get("fileName"):
        raise _Refusal(400, ["For base64 the file name must be informed."])
    return {f"{kind}Message": {name: body[name] for name in ("mimetype", "caption", "fileName") if name in body}}


def _post(url: str, body: bytes, headers: dict[str, str]) -> int:
    assert urlsplit(url).hostname in ("127.0.0.1", "localhost"), "Webhooks are posted only on loopback."
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with opener.open(urllib.request.Request(url, body, headers), timeout=30) as response:
            return int(response.status)
    except urllib.error.HTTPError as error:
        return error.code
    except (OSError, HTTPException):
        return 0
