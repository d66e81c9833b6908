"""WhatsApp through each connector: the scripted services, with faults, and their webhooks late, twice and unordered."""

import json
import random
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Any

from benchmarks.chaos import hotel
from benchmarks.chaos.client import RetryingClient
from benchmarks.chaos.fault_schedule import Dice, FaultSchedule
from benchmarks.chaos.marks import paragraphs_in
from benchmarks.chaos.observations import Arrival, Observations, Posted, Purpose
from benchmarks.stage import fake_whatsapp_cloud as cloud
from benchmarks.stage.client import request
from benchmarks.stage.fake_evolution import FakeEvolution, Fault, Group, Person
from benchmarks.stage.stand_in import Answer, Received

Webhook = tuple[bytes, dict[str, str]]

_GREETING = "Thank you for writing to the hotel. We will answer soon."
_UNREACHABLE, _THROTTLED = 131026, 130429

_IS_BUSY = "refuses a send for now"
_FAILS_LATER = "takes a reply, and reports that it failed"
_LOSES = "loses a send, and does not say so"
_TAKES_AND_FAILS = "takes a send, and hangs up or answers with an error"
_TAKES_AND_TIMES_OUT = "takes a send and times out"
_GREETS = "phone sends its automatic greeting"
_HIDES_NUMBER = "leaves out a customer's number"
_REPORTS_TWICE = "reports a status twice"


class WhatsApp(ABC):
    """One number. A conversation is known to it by the ids that `Observations.names` maps back."""

    inbox: str
    timeout_seconds: float  # Roteiro's, which is not a setting.

    def __init__(self, client: RetryingClient, schedule: FaultSchedule, observed: Observations) -> None:
        self._client, self._observed = client, observed
        sends = {_IS_BUSY: 0.04, _LOSES: 0.01, _TAKES_AND_FAILS: 0.04, _TAKES_AND_TIMES_OUT: 0.02}
        self._sending = Dice(schedule, self.inbox, sends)
        self._bouncing = Dice(schedule, self.inbox, {_FAILS_LATER: 0.01})
        self._greeting = Dice(schedule, self.inbox, {_GREETS: 0.2})
        self._hiding = Dice(schedule, self.inbox, {_HIDES_NUMBER: 0.3})
        self._reporting = Dice(schedule, self.inbox, {_REPORTS_TWICE: 0.05})
        self._ids: dict[str, str] = {}
        self._lock = threading.Lock()
        self.on_notice: Callable[[str], None] = lambda conversation: None

    def channel_id(self, conversation: str) -> str:
        """The id under which Roteiro should store it."""
        return self._ids[conversation]

    def prepare(self, posted: Posted, member: int) -> Callable[[], bool]:
        """Returns what posts the message until it is acknowledged. That may be called twice."""
        conversation = posted.conversation
        is_direct, is_first = not hotel.is_group(conversation), conversation not in self._ids
        is_from_customer = posted.purpose != Purpose.STAFF_REPLY
        hides_number = is_direct and is_from_customer and not is_first and bool(self._hiding.roll())
        with self._lock:
            message_id, webhook = self._write(posted, member, hides_number=hides_number)
            self._observed.names[message_id] = posted.mark
            if is_direct and is_first and self._greeting.roll():
                greeting = self._write(Posted("", conversation, Purpose.STAFF_REPLY, _GREETING), 0)[1]
                self._observed.start(partial(self._post, greeting))
        return partial(self._post, webhook)

    def __call__(self, received: Received) -> Answer | None:
        if (text := self._text_of(received)) is None:
            return self._answer(received, None)[0]
        fault = self._sending.roll() or (self._bouncing.roll() if self._ends_a_reply(text) else None)
        with self._lock:
            answer, taken = self._answer(received, fault)
            reports = self._take_reports()
            if taken:
                self._record_arrival(*taken, text)
            elif fault in (_LOSES, _FAILS_LATER):
                self._observed.refusals.append(Arrival("", "", "agent", text))
        # Some overtake the answer, and half of those about a slow send come only after Roteiro has stopped waiting.
        delay = random.choice([0, self.timeout_seconds + 3]) if fault == _TAKES_AND_TIMES_OUT else 0
        for report in reports * (2 if self._reporting.roll() else 1):
            self._observed.start(partial(self._post, report, after_seconds=delay + random.uniform(0, 2) ** 2))
        if fault == _TAKES_AND_TIMES_OUT:
            self._sending.outlast(self.timeout_seconds)
        self._sending.take_time(0.3)
        return answer

    def _record_arrival(self, message_id: str, to: str, text: str) -> None:
        conversation, kind = self._observed.name_of(to), "agent" if paragraphs_in(text) else "system"
        self._observed.arrivals.append(Arrival(message_id, conversation, kind, text))
        if kind == "system":  # WhatsApp is not told of a hand-off, so staff go by its notice.
            self.on_notice(conversation)

    def _ends_a_reply(self, text: str) -> bool:
        """An earlier part that failed this late would leave a gap that nobody could have prevented."""
        paragraphs = self._observed.paragraphs
        if not (marks := paragraphs_in(text)):
            return False
        reply, number = paragraphs[marks[-1]].place
        return all(one.place != (reply, number + 1) for one in list(paragraphs.values()))

    def _name(self, conversation: str, *ids: str) -> None:
        self._ids[conversation] = ids[0]
        self._observed.names.update(dict.fromkeys(ids, conversation))

    def _post(self, webhook: Webhook, *, after_seconds: float = 0) -> bool:
        time.sleep(after_seconds)
        path = f"/webhooks/{'whatsapp' if self.inbox == hotel.CLOUD_INBOX else 'evolution'}/{self.inbox}"
        return bool(self._client.insist(path, lambda url: request("POST", url, *webhook, timeout=20)))

    @abstractmethod
    def _write(self, posted: Posted, member: int, *, hides_number: bool = False) -> tuple[str, Webhook]:
        """The message's id, and its webhook."""

    @abstractmethod
    def _text_of(self, received: Received) -> str | None:
        """None unless the request sends a text."""

    @abstractmethod
    def _answer(self, received: Received, fault: str | None) -> tuple[Answer | None, tuple[str, str] | None]:
        """With the id and the recipient of what reached a customer."""

    @abstractmethod
    def _take_reports(self) -> list[Webhook]: ...


class CloudApi(WhatsApp):
    inbox, timeout_seconds = hotel.CLOUD_INBOX, 15

    def __init__(self, client: RetryingClient, schedule: FaultSchedule, observed: Observations) -> None:
        super().__init__(client, schedule, observed)
        self.service = cloud.FakeWhatsAppCloud()

    def _write(self, posted: Posted, member: int, *, hides_number: bool = False) -> tuple[str, Webhook]:
        number = hotel.number_of(posted.conversation)
        wa_id, user_id = f"55319{number:07}", f"BR.{number}"
        self._name(posted.conversation, wa_id, user_id)
        customer, message_id = cloud.Customer("" if hides_number else wa_id, user_id), f"wamid.{random.getrandbits(96)}"
        write = self.service.from_phone if posted.purpose == Purpose.STAFF_REPLY else self.service.text
        return message_id, self.service.webhook(write(customer, posted.text, id=message_id))

    def _text_of(self, received: Received) -> str | None:
        return received.json.get("text", {}).get("body") if received.path.endswith("/messages") else None

    def _answer(self, received: Received, fault: str | None) -> tuple[Answer | None, tuple[str, str] | None]:
        faults: dict[str | None, Any] = {
            _IS_BUSY: cloud.Refuse(_THROTTLED),
            _FAILS_LATER: cloud.FailLater(_UNREACHABLE),
            _LOSES: cloud.HANG_UP_BEFORE_TAKING,
            _TAKES_AND_FAILS: cloud.HANG_UP_AFTER_TAKING,
        }
        if fault in faults:
            self.service.faults.append(faults[fault])
        before, answer = len(self.service.sent), self.service(received)
        return answer, next(((sent.id, sent.to) for sent in self.service.sent[before:]), None)

    def _take_reports(self) -> list[Webhook]:
        statuses = self.service.take_statuses()
        random.shuffle(statuses)
        return [self.service.webhook(*batch) for batch in (statuses[:1], statuses[1:]) if batch]


class Evolution(WhatsApp):
    inbox, timeout_seconds = hotel.EVOLUTION_INBOX, 40

    def __init__(self, client: RetryingClient, schedule: FaultSchedule, observed: Observations) -> None:
        super().__init__(client, schedule, observed)
        self.service = FakeEvolution()
        self.service.keeps_lids = True
        self.service.set_webhook("", hotel.SECRET)  # `_post` chooses the server.

    def _write(self, posted: Posted, member: int, *, hides_number: bool = False) -> tuple[str, Webhook]:
        conversation, number = posted.conversation, hotel.number_of(posted.conversation)
        person = Person(f"55219{member}{number:06}", lid=f"77{member}{number:09}")
        group = self._group_of(conversation) if hotel.is_group(conversation) else None
        if group is None:
            self._name(conversation, person.number, person.jid, person.group_jid)
        if posted.purpose == Purpose.STAFF_REPLY:
            message_id = self.service.type_on_phone(group or person, posted.text)
        else:
            mentioned = [self.service.owner] if group and posted.awaits_answer else []
            writer = Person(lid=person.lid) if hides_number else person
            message_id = self.service.write(writer, posted.text, group=group, mentioning=mentioned)
        [webhook] = self._take_reports()
        return message_id, webhook

    def _group_of(self, conversation: str) -> Group:
        if conversation not in self._ids:
            self._name(conversation, self.service.add_group(conversation).jid)
        return self.service.groups[self._ids[conversation]]

    def _text_of(self, received: Received) -> str | None:
        return received.json["text"] if "/sendText/" in received.path else None

    def _answer(self, received: Received, fault: str | None) -> tuple[Answer | None, tuple[str, str] | None]:
        faults: dict[str | None, Fault] = {
            _IS_BUSY: Fault.UNAVAILABLE,
            _FAILS_LATER: Fault.REJECTED_LATER,
            _LOSES: Fault.ERROR_BEFORE_SENDING,
            _TAKES_AND_FAILS: random.choice([Fault.ERROR_AFTER_SENDING, Fault.SILENCE_AFTER_SENDING]),
        }
        if fault in faults:
            self.service.faults.append(faults[fault])
        before, answer = len(self.service.sent), self.service.answer(received)
        return answer, next(((sent.id, sent.to) for sent in self.service.sent[before:]), None)

    def _take_reports(self) -> list[Webhook]:
        events, headers = list(self.service.pending), {"Authorization": f"Bearer {hotel.SECRET}"}
        self.service.pending.clear()
        return [(json.dumps(event).encode(), headers) for event in events]
