"""A scripted WhatsApp Cloud API for one number, which refuses what Meta documents that it refuses.

    meta = FakeWhatsAppCloud()
    with meta.running():                      # `meta.settings` is now the inbox's `whatsapp_cloud:` entry.
        change = meta.text(Customer("553190000001", "BR.1"), "Oi")
        body, headers = meta.webhook(change)  # POST it to /webhooks/whatsapp/{inbox}, as often as you like.
        meta.sent                             # What reached customers.
        meta.webhook(*meta.take_statuses())   # Their statuses. Shuffle, repeat or drop them as Meta might.

It posts no webhook by itself. To make sends fail, add to `faults`, which has one entry for each coming message:
a `Refuse`, a `FailLater`, `HANG_UP_AFTER_TAKING` or `HANG_UP_BEFORE_TAKING`. `after_taking` runs before the answer
is given: sleep in it to cause a time-out, or post the statuses so that they overtake the answer.
"""

import hmac
import json
import re
import threading
import time
import uuid
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from email import policy
from email.parser import BytesParser
from typing import Any
from urllib.parse import parse_qs, urlsplit

from benchmarks.stage.stand_in import Answer, Received, stand_in

Change = dict[str, Any]

HANG_UP_AFTER_TAKING, HANG_UP_BEFORE_TAKING = "hang up after taking", "hang up before taking"

_VERSION = "/v23.0"
_WINDOW_SECONDS, _MEDIA_URL_SECONDS = 24 * 3600, 300
_BURST, _SECONDS_A_MESSAGE = 45, 6  # To one customer.
_TEMPLATES_A_PAGE = 2  # Meta may give fewer than were asked for.
_MEGABYTE = 1024 * 1024
_OFFICE = "application/vnd.openxmlformats-officedocument"
_MEDIA = {
    "image": (5 * _MEGABYTE, {"image/jpeg", "image/png"}),
    "audio": (16 * _MEGABYTE, {"audio/aac", "audio/amr", "audio/mpeg", "audio/mp4", "audio/ogg"}),
    "video": (16 * _MEGABYTE, {"video/mp4", "video/3gpp"}),
    "document": (
        100 * _MEGABYTE,
        {"application/pdf", "text/plain", "application/msword", "application/vnd.ms-excel"}
        | {f"{_OFFICE}.wordprocessingml.document", f"{_OFFICE}.spreadsheetml.sheet"}
        | {"application/vnd.ms-powerpoint", f"{_OFFICE}.presentationml.presentation"},
    ),
}
_MEDIA_KEYS = {"audio": {"id"}, "document": {"id", "caption", "filename"}}


@dataclass(frozen=True)
class Customer:
    wa_id: str = ""  # Empty for someone who hides their number behind a username.
    user_id: str = ""
    name: str = "Bia"


@dataclass(frozen=True)
class Refuse:
    """The send is answered with this error. Throttling comes as a 400 too."""

    code: int
    status: int = 400


@dataclass(frozen=True)
class FailLater:
    """The send is accepted, and its status then has this error."""

    code: int


@dataclass(frozen=True)
class Sent:
    id: str
    to: str
    body: dict[str, Any]

    @property
    def type(self) -> str:
        return str(self.body["type"])

    @property
    def content(self) -> Any:
        return self.body[self.type]

    @property
    def text(self) -> str:
        content = self.content["body"] if self.type == "interactive" else self.content
        return str(content.get("body") or content.get("text") or content.get("caption") or "")


class _Refused(Exception):
    def __init__(self, code: int, details: str, status: int = 400) -> None:
        error = {"message": f"(#{code}) {details}", "type": "OAuthException", "code": code}
        self.answer = Answer(status, {"error": error | {"error_data": {"details": details}, "fbtrace_id": "A1"}})


def _require(condition: object, details: str, code: int = 100) -> None:
    if not condition:
        raise _Refused(code, details)


def _require_text(value: object, longest: int, name: str) -> None:
    _require(isinstance(value, str) and value.strip() and len(value) <= longest, f"{name} must have 1-{longest} chars")


class FakeWhatsAppCloud:
    def __init__(self, phone_number_id: str = "700100", business_account_id: str = "900100") -> None:
        self.phone_number_id, self.business_account_id = phone_number_id, business_account_id
        self.access_token, self.app_secret, self.verify_token = (uuid.uuid4().hex for _ in range(3))
        self.number, self.number_status, self.is_subscribed = "551130000000", "CONNECTED", True
        self.url = self.media_url = ""  # Media are served from `url` unless `media_url` is set.
        self.allowed: set[str] | None = None  # The list of a test number.
        self.templates: list[dict[str, Any]] = []
        self.media: dict[str, tuple[bytes, str]] = {}
        self.faults: deque[Refuse | FailLater | str] = deque()
        self.uploads_to_drop = 0  # So many are hung up on.
        self.after_taking: Callable[[], object] = lambda: None
        self.requests: list[Received] = []
        self.sent: list[Sent] = []
        self.read: list[tuple[str, bool]] = []  # Each message marked as read, and whether typing was shown.
        self._statuses: list[Change] = []
        self._customers: dict[str, Customer] = {}
        self._wrote_at: dict[Customer, float] = {}
        self._paid_until: dict[Customer, float] = {}
        self._inbound_ids: set[str] = set()
        self._lock = threading.RLock()

    @contextmanager
    def running(self) -> Iterator["FakeWhatsAppCloud"]:
        with stand_in(self) as self.url:
            yield self

    @property
    def settings(self) -> dict[str, str]:
        names = ("phone_number_id", "business_account_id", "access_token", "app_secret", "verify_token")
        return {name: getattr(self, name) for name in names} | {"api_url": self.url + _VERSION}

    # What Meta would post.

    def text(self, customer: Customer, text: str, **fields: Any) -> Change:
        return self.message(customer, "text", {"body": text}, **fields)

    def file(self, customer: Customer, kind: str, content: bytes, media_type: str, **fields: Any) -> Change:
        return self.message(customer, kind, {"id": self._store(content, media_type), "mime_type": media_type, **fields})

    def message(self, customer: Customer, kind: str, content: Any, **fields: Any) -> Change:
        """It opens the customer's window. `fields` may give its `id`, `timestamp` or `context`."""
        sender = _present({"from": customer.wa_id, "from_user_id": customer.user_id})
        message = sender | _stamp() | {"type": kind, kind: content} | fields
        with self._lock:
            self._customers |= dict.fromkeys(sender.values(), customer)
            self._wrote_at[customer] = max(self._wrote_at.get(customer, 0), float(message["timestamp"]))
            self._inbound_ids.add(message["id"])
        ids = _present({"wa_id": customer.wa_id, "user_id": customer.user_id})
        return self.change("messages", contacts=[{"profile": {"name": customer.name}} | ids], messages=[message])

    def from_phone(self, customer: Customer, content: Any, kind: str = "text", **fields: Any) -> Change:
        """Typed in the Business app. It opens no window."""
        ends = _present({"from": self.number, "to": customer.wa_id, "to_user_id": customer.user_id})
        content = {"body": content} if kind == "text" else content
        echo = ends | _stamp() | {"type": kind, kind: content} | fields
        return self.change("smb_message_echoes", message_echoes=[echo])

    def status(self, sent: Sent, status: str, code: int | None = None) -> Change:
        customer = self._customer(sent.to)
        facts = {"recipient_id": customer.wa_id, "recipient_user_id": customer.user_id}
        facts["biz_opaque_callback_data"] = sent.body.get("biz_opaque_callback_data", "")
        errors = {"errors": [{"code": code, "title": "Message not delivered"}]} if code else {}
        return self.change(
            "messages", statuses=[_stamp() | {"id": sent.id, "status": status} | _present(facts) | errors]
        )

    def take_statuses(self) -> list[Change]:
        with self._lock:
            taken, self._statuses = self._statuses, []
        return taken

    def change(self, field: str, **lists: Any) -> Change:
        metadata = {"display_phone_number": self.number, "phone_number_id": self.phone_number_id}
        return {"field": field, "value": {"messaging_product": "whatsapp", "metadata": metadata, **lists}}

    def webhook(self, *changes: Any) -> tuple[bytes, dict[str, str]]:
        entry = {"id": self.business_account_id, "changes": changes}
        body = json.dumps({"object": "whatsapp_business_account", "entry": [entry]}).encode()
        return body, self.sign(body)

    def sign(self, body: bytes) -> dict[str, str]:
        return {"X-Hub-Signature-256": "sha256=" + hmac.new(self.app_secret.encode(), body, "sha256").hexdigest()}

    def add_template(self, name: str, text: str, *, language: str = "pt_BR", **fields: Any) -> None:
        components = [{"type": "BODY", "text": text}, *fields.pop("components", [])]
        template = {"name": name, "language": language, "status": "APPROVED", "category": "UTILITY"}
        self.templates.append(template | {"components": components} | fields)

    # The Graph API.

    def __call__(self, received: Received) -> Answer | None:
        self.requests.append(received)
        try:
            with self._lock:
                count, answer = len(self.sent), self._route(received)
                was_taken = len(self.sent) > count
        except _Refused as refused:
            return refused.answer
        except (KeyError, TypeError, ValueError) as error:
            return _Refused(100, f"Invalid parameter: {error!r}").answer
        if was_taken:
            self.after_taking()
        return answer

    def _route(self, received: Received) -> Answer | None:
        if received.headers.get("authorization") != f"Bearer {self.access_token}":
            raise _Refused(190, "Invalid OAuth access token", 401)
        address = urlsplit(received.path)
        query = {name: values[0] for name, values in parse_qs(address.query).items()}
        if address.path == "/attachments":
            if time.time() > float(query["ext"]):
                return Answer(404, b"")
            return Answer(200, self.media[query["mid"]][0], {"Content-Type": self.media[query["mid"]][1]})
        _require(address.path.startswith(f"{_VERSION}/"), "Unknown path components", 2500)
        match received.method, address.path.split("/")[2:]:
            case "POST", [self.phone_number_id, "messages"]:
                return self._post_message(received.json)
            case "POST", [self.phone_number_id, "media"]:
                return self._upload(received)
            case "GET", [self.phone_number_id]:
                return Answer(200, self._describe_number())
            case "GET", [self.business_account_id, "phone_numbers"]:
                return Answer(200, {"data": [self._describe_number()]})
            case "GET", [self.business_account_id, "subscribed_apps"]:
                return Answer(200, {"data": [{"whatsapp_business_api_data": {"id": "1"}}] * self.is_subscribed})
            case "GET", [self.business_account_id, "message_templates"]:
                return self._list_templates(int(query.get("after", 0)))
            case "GET", [media_id] if media_id in self.media:
                _require(query.get("phone_number_id", self.phone_number_id) == self.phone_number_id, "Not its media")
                url = f"{self.media_url or self.url}/attachments?mid={media_id}&ext={time.time() + _MEDIA_URL_SECONDS}"
                content, media_type = self.media[media_id]
                return Answer(200, {"id": media_id, "url": url, "mime_type": media_type, "file_size": len(content)})
        raise _Refused(100, "Unsupported request. The object does not exist, or you lack the permission")

    def _describe_number(self) -> dict[str, str]:
        names = {"display_phone_number": f"+{self.number}", "verified_name": "Hotel Mirante"}
        return {"id": self.phone_number_id, "status": self.number_status} | names

    def _list_templates(self, start: int) -> Answer:
        end = start + _TEMPLATES_A_PAGE
        more = {"next": f"{self.url}/next"} if end < len(self.templates) else {}
        return Answer(200, {"data": self.templates[start:end], "paging": {"cursors": {"after": str(end)}} | more})

    def _upload(self, received: Received) -> Answer | None:
        if self.uploads_to_drop:
            self.uploads_to_drop -= 1
            return None
        head = f"Content-Type: {received.headers['content-type']}\r\n\r\n".encode()
        form: Any = BytesParser(policy=policy.HTTP).parsebytes(head + received.raw)
        parts = {part.get_param("name", header="content-disposition"): part for part in form.iter_parts()}
        _require(parts["messaging_product"].get_payload() == "whatsapp", "messaging_product is required")
        content, media_type = parts["file"].get_payload(decode=True), parts["file"].get_content_type()
        fits = any(media_type in types and len(content) <= limit for limit, types in _MEDIA.values())
        _require(fits and parts["file"].get_filename(), "The file's type or size is not supported")
        return Answer(200, {"id": self._store(content, media_type)})

    def _store(self, content: bytes, media_type: str) -> str:
        self.media[media_id := str(uuid.uuid4().int % 10**15)] = content, media_type
        return media_id

    def _post_message(self, body: dict[str, Any]) -> Answer | None:
        _require(body["messaging_product"] == "whatsapp", "messaging_product is required")
        if body.get("status") == "read":
            _require(body["message_id"] in self._inbound_ids, "Invalid message_id", 131009)
            self.read.append((body["message_id"], body.get("typing_indicator") == {"type": "text"}))
            return Answer(200, {"success": True})
        to = body.get("to") or body["recipient"]
        _require(re.fullmatch(r"\+?\d{7,15}" if "to" in body else r"[A-Z]{2}\.\w{1,128}", to), "Bad recipient", 131009)
        _require(self.allowed is None or to in self.allowed, "Recipient phone number not in allowed list", 131030)
        _require(len(body.get("biz_opaque_callback_data", "")) <= 512, "biz_opaque_callback_data is too long")
        self._validate(body["type"], body[body["type"]])
        customer, now = self._customer(to), time.time()
        paid_until = max(self._paid_until.get(customer, 0), now) + _SECONDS_A_MESSAGE
        _require(paid_until - now <= _BURST * _SECONDS_A_MESSAGE, "Pair rate limit hit", 131056)
        fault = self.faults.popleft() if self.faults else None
        if isinstance(fault, Refuse):
            raise _Refused(fault.code, "Scripted refusal", fault.status)
        if fault == HANG_UP_BEFORE_TAKING:
            return None
        self._paid_until[customer] = paid_until
        sent = Sent(_stamp()["id"], to, body)
        if body["type"] != "template" and now - self._wrote_at.get(customer, 0) > _WINDOW_SECONDS:
            self._statuses.append(self.status(sent, "failed", 131047))
        elif isinstance(fault, FailLater):
            self._statuses += [self.status(sent, "sent"), self.status(sent, "failed", fault.code)]
        else:
            self.sent.append(sent)
            self._statuses += [self.status(sent, status) for status in ("sent", "delivered", "read")]
        contact = _present({"input": to, "wa_id": customer.wa_id, "user_id": customer.user_id})
        accepted = {"messaging_product": "whatsapp", "contacts": [contact], "messages": [{"id": sent.id}]}
        return None if fault == HANG_UP_AFTER_TAKING else Answer(200, accepted)

    def _customer(self, to: str) -> Customer:
        """Meta finds a Brazilian account that has no ninth digit by the number that has it."""
        known = self._customers.get(to) or self._customers.get(re.sub(r"^(55\d\d)9(\d{8})$", r"\1\2", to))
        return known or (Customer(user_id=to) if "." in to else Customer(to))

    def _validate(self, kind: str, content: dict[str, Any]) -> None:
        if kind == "text":
            _require_text(content["body"], 4096, "text.body")
        elif kind in _MEDIA:
            _require(content.keys() <= _MEDIA_KEYS.get(kind, {"id", "caption"}), f"Unexpected key in {kind}")
            _require(len(content.get("caption", "")) <= 1024, "The caption is too long")
            _require(self.media[content["id"]][1] in _MEDIA[kind][1], "Unsupported media type", 131053)
        elif kind == "location":
            _require(abs(float(content["latitude"])) <= 90 and abs(float(content["longitude"])) <= 180, "Bad location")
        elif kind == "reaction":
            _require(content["message_id"] in self._inbound_ids and "emoji" in content, "Bad reaction", 131009)
        elif kind == "interactive":
            _validate_interactive(content)
        else:
            _require(kind == "template", "Unknown type")
            self._validate_template(content)

    def _validate_template(self, content: dict[str, Any]) -> None:
        key = content["name"], content["language"]["code"], "APPROVED"
        found = [one for one in self.templates if (one["name"], one["language"], one["status"]) == key]
        _require(found, "Template name does not exist in the translation", 132001)
        given = {one["type"].upper(): one["parameters"] for one in content.get("components", [])}
        for component in found[0]["components"]:
            _require(component.get("format", "TEXT") == "TEXT" or "HEADER" in given, "The header is missing", 132012)
            names = set(re.findall(r"\{\{(\w+)\}\}", json.dumps(component)))
            values = given.get(component["type"], [])
            named = {one.get("parameter_name", str(number)) for number, one in enumerate(values, start=1)}
            _require(named == names and len(values) == len(names), "Number of parameters does not match", 132000)
            for one in values:
                _require(one["type"] == "text" and one["text"], "A parameter is empty", 131008)
                _require(not re.search(r"[\n\t]| {5}", one["text"]), "A parameter has a new line or a tab", 132018)


def _validate_interactive(content: dict[str, Any]) -> None:
    if content["type"] == "button":
        options, most, longest_title, longest_id = [one["reply"] for one in content["action"]["buttons"]], 3, 20, 256
        _require(len({one["title"] for one in options}) == len(options), "Duplicate button title", 131009)
    else:
        _require(content["type"] == "list", "Unknown interactive type")
        _require_text(content["action"]["button"], 20, "action.button")
        options = [row for section in content["action"]["sections"] for row in section["rows"]]
        most, longest_title, longest_id = 10, 24, 200
    _require_text(content["body"]["text"], 1024, "body.text")
    _require(1 <= len({one["id"] for one in options}) == len(options) <= most, "Invalid number of options", 131009)
    for option in options:
        _require_text(option["title"], longest_title, "title")
        _require_text(option["id"], longest_id, "id")
        _require(len(option.get("description", "")) <= 72, "The description is too long", 131009)


def _stamp() -> dict[str, Any]:
    return {"id": f"wamid.{uuid.uuid4().hex}", "timestamp": str(int(time.time()))}


def _present(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value}
