"""The promises. Each check yields its violations, and believes the database only where no far end could know."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import pairwise
from statistics import median

from benchmarks.chaos.database import Stored
from benchmarks.chaos.hotel import HANGING_INBOX, WHATSAPP_INBOXES, inbox_of
from benchmarks.chaos.marks import messages_in, paragraphs_in
from benchmarks.chaos.observations import Arrival, Observations, Posted, Purpose

Check = Callable[[Observations, Stored], Iterator[str]]

_USUAL_WAIT_SECONDS = 3


def lost_messages(observed: Observations, stored: Stored) -> Iterator[str]:
    copies = defaultdict(list)
    for message in stored.messages:
        copies[message.id].append(message)
    answered_by_staff = _answered_by_staff(observed, stored)
    for posted in _acknowledged(observed):
        found = copies[posted.mark]
        if [(copy.conversation, copy.text) for copy in found] != [(posted.conversation, posted.text)]:
            yield f"{posted.conversation}: {posted.mark} is not stored once, as it was sent: {found}"
            continue
        is_with_a_person = posted.mark in answered_by_staff or _waits_for_staff(posted.conversation, stored)
        if posted.awaits_answer and found[0].turn is None and not is_with_a_person:
            yield f"{posted.conversation}: {posted.mark} is in no turn, and no person has it"


def misdirected(observed: Observations, _stored: Stored) -> Iterator[str]:
    for arrival in observed.arrivals:
        about = messages_in(f"{arrival.text} {arrival.reply_to}")
        for mark in paragraphs_in(arrival.text):
            about += observed.paragraphs[mark].answers
        if others := {observed.posted[mark].conversation for mark in about} - {arrival.conversation}:
            yield f"{arrival.conversation}: got a reply meant for {', '.join(sorted(others))}"
    for booking in observed.bookings:
        if (asker := observed.posted[booking.request].conversation) != booking.conversation:
            yield f"{booking.conversation}: got a booking that {asker} asked for"


def out_of_order(observed: Observations, stored: Stored) -> Iterator[str]:
    """Replies must come as they were written. Only the outbox knows the place of a notice or a hand-off."""
    place_in_outbox = {delivery: place for place, delivery in enumerate(stored.outbox)}
    for conversation, arrivals in _by_conversation(observed.first_arrivals()).items():
        written = [observed.paragraphs[mark].place for arrival in arrivals for mark in paragraphs_in(arrival.text)]
        queued = [place_in_outbox[arrival.id] for arrival in arrivals if arrival.id in place_in_outbox]
        if written != sorted(written) or queued != sorted(queued):
            yield f"{conversation}: deliveries came out of order"
        for before, (reply, number) in pairwise([(0, -1), *written]):
            if number and before != (reply, number - 1):
                yield f"{conversation}: part of a reply came without the part before it"


def repeated(observed: Observations, stored: Stored) -> Iterator[str]:
    first = {arrival.id: arrival for arrival in observed.first_arrivals()}
    for arrival in observed.arrivals:
        if arrival != first[arrival.id]:
            yield f"{arrival.conversation}: the id {arrival.id} was used for two different things"
    # A reply that the channel cut short may be written again.
    cut_short = {
        observed.paragraphs[mark].place[0] for text in _never_came(observed, stored) for mark in paragraphs_in(text)
    }
    for conversation, arrivals in _by_conversation(list(first.values())).items():
        paragraphs = [observed.paragraphs[mark] for arrival in arrivals for mark in paragraphs_in(arrival.text)]
        for mark in _more_than_once([paragraph.mark for paragraph in paragraphs]):
            yield f"{conversation}: {mark} came under two ids"
        replies = {one.place[0]: one.answers for one in paragraphs if one.place[0] not in cut_short}
        for mark in _more_than_once([mark for answers in replies.values() for mark in answers]):
            yield f"{conversation}: {mark} got two replies"
        kinds = Counter(arrival.kind for arrival in arrivals)
        may_be_several = conversation in observed.given_back_at or conversation in stored.groups
        handoffs = stored.times_in_triage[conversation] if may_be_several else 1
        if max(kinds["system"], kinds["handoff"]) > handoffs:
            yield f"{conversation}: was told twice of one hand-off"


def held_text_sent(observed: Observations, stored: Stored) -> Iterator[str]:
    held = {mark for text in stored.held_replies for mark in paragraphs_in(text)}
    held |= {mark for mark, paragraph in observed.paragraphs.items() if paragraph.must_be_held}
    for arrival in observed.first_arrivals():
        if held.intersection(paragraphs_in(arrival.text)):
            yield f"{arrival.conversation}: got “{arrival.text}”"


def unchecked_text_sent(observed: Observations, _stored: Stored) -> Iterator[str]:
    for arrival in observed.first_arrivals():
        if set(paragraphs_in(arrival.text)) - observed.approved_at.keys():
            yield f"{arrival.conversation}: got “{arrival.text}”"


def held_up_by_the_hanging_inbox(observed: Observations, stored: Stored) -> Iterator[str]:
    """By the median, since the other faults delay some replies for long."""
    waits = [
        arrival.at - observed.approved_at[mark]
        for arrival in observed.first_arrivals()
        for mark in paragraphs_in(arrival.text)
        if mark in observed.approved_at and inbox_of(arrival.conversation) != HANGING_INBOX
    ]
    if waits and median(waits) > _USUAL_WAIT_SECONDS:
        yield f"half of the other inboxes' replies took {median(waits):.0f} s or more from the checker to the channel"
    if HANGING_INBOX not in stored.alarmed_channels:
        yield "no alarm was raised"


def second_persons(_observed: Observations, stored: Stored) -> Iterator[str]:
    yield from (f"{conversation}: is stored under two ids" for conversation in stored.stored_twice)


def unsettled_sends(observed: Observations, stored: Stored) -> Iterator[str]:
    """WhatsApp reports every send that it took, however the request ended."""
    undelivered = {mark for text in stored.undelivered for mark in paragraphs_in(text)}
    for arrival in observed.arrivals:
        if inbox_of(arrival.conversation) in WHATSAPP_INBOXES and undelivered.intersection(paragraphs_in(arrival.text)):
            yield f"{arrival.conversation}: got “{arrival.text}”, which staff are told to send again"


def repeated_bookings(observed: Observations, _stored: Stored) -> Iterator[str]:
    for mark in _more_than_once([booking.request for booking in observed.bookings]):
        yield f"{observed.posted[mark].conversation}: {mark} was booked more than once"


def still_waiting(observed: Observations, stored: Stored) -> Iterator[str]:
    for conversation, what in stored.unfinished:
        yield f"{conversation}: has {what}"

    arrivals = _by_conversation(observed.first_arrivals())
    for conversation, row in stored.conversations.items():
        takes_signals = inbox_of(conversation) not in WHATSAPP_INBOXES
        if (
            takes_signals
            and row.state == "triage"
            and not any(arrival.kind == "handoff" for arrival in arrivals[conversation])
        ):
            yield f"{conversation}: is in triage, and the channel was never told"

    settled = {mark for arrival in observed.arrivals for mark in messages_in(arrival.text)}
    settled |= _answered_by_staff(observed, stored) | _dismissed_by_staff(observed, stored)
    for posted in observed.posted.values():
        if not posted.is_acknowledged:
            yield f"{posted.conversation}: {posted.mark} was never acknowledged"
        elif posted.awaits_answer and posted.mark not in settled and not _waits_for_staff(posted.conversation, stored):
            yield f"{posted.conversation}: {posted.mark} got no reply, and no person has it"


def surprises(observed: Observations, stored: Stored) -> Iterator[str]:
    yield from observed.surprises
    yield from (f"Roteiro raised an alarm for a bug in {bug}" for bug in stored.bugs)


INVARIANTS: dict[str, Check] = {
    "Every acknowledged message is in a turn or with a person": lost_messages,
    "Nothing went to the wrong conversation": misdirected,
    "No reply came out of order": out_of_order,
    "No reply came twice under different ids": repeated,
    "Nobody became a second person": second_persons,
    "Nothing that WhatsApp delivered is shown as failed": unsettled_sends,
    "No held text was sent": held_text_sent,
    "No reply was sent that the checker had not passed": unchecked_text_sent,
    "The hanging inbox raised an alarm, and held no other up": held_up_by_the_hanging_inbox,
    "No tool that changes something ran twice for one request": repeated_bookings,
    "Nobody is still waiting": still_waiting,
    "No process crashed, hit a bug or refused a good request": surprises,
}


def _acknowledged(observed: Observations) -> list[Posted]:
    return [posted for posted in observed.posted.values() if posted.is_acknowledged]


def _waits_for_staff(name: str, stored: Stored) -> bool:
    conversation = stored.conversations.get(name)
    return conversation is not None and conversation.state in ("triage", "human") and conversation.is_in_the_queue


def _answered_by_staff(observed: Observations, stored: Stored) -> set[str]:
    """Messages that a staff reply follows. Of two posts that crossed, only the database knows which came first."""
    answered, replied_in = set(), set()
    for message in reversed(stored.messages):
        if message.conversation in replied_in:
            answered.add(message.id)
        elif (posted := observed.posted.get(message.id)) and posted.purpose == Purpose.STAFF_REPLY:
            replied_in.add(message.conversation)
    return answered


def _dismissed_by_staff(observed: Observations, stored: Stored) -> set[str]:
    """Given a conversation back, the bot may leave a batch that called the tool, or whose reply the channel refused."""
    unrepeatable = {message.id for message in stored.messages if message.turn in stored.turns_that_acted}
    unrepeatable |= {mark for text in _never_came(observed, stored) for mark in messages_in(text)}
    return {
        posted.mark
        for posted in observed.posted.values()
        if posted.mark in unrepeatable and posted.at < observed.given_back_at.get(posted.conversation, 0)
    }


def _never_came(observed: Observations, stored: Stored) -> set[str]:
    """Of a send that a crash stopped before it left, only the database knows. WhatsApp's are never repeated."""
    unsent = {
        text
        for text in stored.undelivered
        for mark in paragraphs_in(text)
        if inbox_of(observed.posted[observed.paragraphs[mark].answers[0]].conversation) in WHATSAPP_INBOXES
    }
    return {refusal.text for refusal in observed.refusals} | (unsent - {arrival.text for arrival in observed.arrivals})


def _by_conversation(arrivals: list[Arrival]) -> defaultdict[str, list[Arrival]]:
    grouped = defaultdict(list)
    for arrival in arrivals:
        grouped[arrival.conversation].append(arrival)
    return grouped


def _more_than_once(marks: list[str]) -> list[str]:
    return [mark for mark, times in Counter(marks).items() if times > 1]
