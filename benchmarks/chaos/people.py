"""Customers who write in bursts and come back, groups, and staff who answer and give conversations back."""

import random
import time
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import count
from typing import Any

from benchmarks.chaos import hotel
from benchmarks.chaos.client import RetryingClient
from benchmarks.chaos.fault_schedule import Dice, FaultSchedule
from benchmarks.chaos.marks import message_mark
from benchmarks.chaos.observations import Observations, Posted, Purpose
from benchmarks.chaos.whatsapp import WhatsApp
from benchmarks.stage.client import message, messages_path, post_signed, post_with_token

_WORDS = {
    Purpose.QUESTION: "I have a question about",
    Purpose.BOOKING: "Please book the room",
    Purpose.PRICE: "How much is the room",
    Purpose.CHATTER: "Has anyone seen",
    Purpose.STAFF_REPLY: "This is the front desk, about",
}
_PURPOSES = [Purpose.QUESTION] * 4 + [Purpose.BOOKING] * 2 + [Purpose.PRICE]
_BURST_LENGTHS = [1, 1, 1, 1, 2, 3]
_BURSTS = [1, 1, 1, 1, 2, 3]
_PATIENCE_SECONDS = 20

_POSTS_TWICE = "posts a message twice at once"
_STEP_IN = "step in unasked"
_ANSWER = "answer a hand-off, and give it back"
_GIVE_BACK = "give a hand-off back unanswered"


class People:
    def __init__(
        self,
        client: RetryingClient,
        schedule: FaultSchedule,
        observed: Observations,
        *,
        api_key: str,
        whatsapps: Sequence[WhatsApp],
    ) -> None:
        self._client, self._schedule, self._observed, self._api_key = client, schedule, observed, api_key
        self._channel = Dice(schedule, "channel", {_POSTS_TWICE: 0.05})
        self._watching_staff = Dice(schedule, "staff", {_STEP_IN: 0.04})
        self._called_staff = Dice(schedule, "staff", {_ANSWER: 0.2, _GIVE_BACK: 0.3})
        self._message_numbers: defaultdict[str, count[int]] = defaultdict(count)
        self._whatsapps = {whatsapp.inbox: whatsapp for whatsapp in whatsapps}
        for whatsapp in whatsapps:
            whatsapp.on_notice = self.call_staff

    def arrive(self, conversations: int, *, over_seconds: float) -> None:
        began = time.monotonic()
        for number in range(conversations):
            time.sleep(max(0, began + over_seconds * number / conversations - time.monotonic()))
            self._observed.start(partial(self._converse, number))

    def call_staff(self, conversation: str) -> None:
        if choice := self._called_staff.roll():
            self._observed.start(partial(self._attend, conversation, answers=choice == _ANSWER))

    def _converse(self, number: int) -> None:
        conversation = hotel.conversation_id(number)
        chance = self._schedule.random_for(conversation)
        is_group = hotel.is_group(conversation)
        for burst in range(chance.choice(_BURSTS) + is_group):
            time.sleep(chance.uniform(1, 6) if burst else 0)  # Some come while the last is being answered.
            for _ in range(chance.choice(_BURST_LENGTHS)):
                self._write(conversation, chance.choice(_PURPOSES), member=chance.randrange(3) if is_group else 0)
                time.sleep(chance.uniform(0, 1.2))
            if is_group:
                self._write(conversation, Purpose.CHATTER, member=3)
            if self._watching_staff.roll():
                time.sleep(chance.uniform(0, 2))
                self._attend(conversation, answers=True, gives_back=chance.random() < 0.5)

    def _attend(self, conversation: str, *, answers: bool, gives_back: bool = True) -> None:
        if answers:
            self._write(conversation, Purpose.STAFF_REPLY)
        if gives_back:
            time.sleep(random.uniform(0, 3))
            inbox = hotel.inbox_of(conversation)
            stored_id = self._whatsapps[inbox].channel_id(conversation) if inbox in self._whatsapps else conversation
            path = f"/api/v1/inboxes/{inbox}/conversations/{stored_id}/release"
            self._client.insist(path, partial(post_with_token, payload={}, token=self._api_key))
            self._observed.given_back_at[conversation] = time.monotonic()

    def _write(self, conversation: str, purpose: Purpose, *, member: int = 0) -> None:
        mark = message_mark(hotel.number_of(conversation), next(self._message_numbers[conversation]))
        posted = self._observed.posted[mark] = Posted(mark, conversation, purpose, f"{_WORDS[purpose]} {mark}")
        whatsapp = self._whatsapps.get(hotel.inbox_of(conversation))
        post = whatsapp.prepare(posted, member) if whatsapp else partial(self._post_signed, posted, member)

        def send() -> None:
            if post():
                posted.is_acknowledged = True

        if self._channel.roll():
            self._observed.start(send)
        send()

    def _post_signed(self, posted: Posted, member: int) -> bool:
        post = partial(post_signed, payload=_payload(posted, member), secret=hotel.SECRET, timeout=_PATIENCE_SECONDS)
        return bool(self._client.insist(messages_path(hotel.inbox_of(posted.conversation)), post))


def _payload(posted: Posted, member: int) -> dict[str, Any]:
    conversation = posted.conversation
    payload = message(posted.mark, conversation, posted.text, sender=f"{conversation}-guest-{member}")
    if hotel.is_group(conversation):
        payload |= {"conversation": {"id": conversation, "kind": "group"}, "mentions_bot": posted.awaits_answer}
    if posted.purpose == Purpose.STAFF_REPLY:
        payload |= {"role": "staff", "sender": {"id": "front-desk"}}
    return payload
