"""Says what happened in a run, and whether it passed."""

from collections import Counter
from collections.abc import Mapping
from itertools import pairwise

from benchmarks.chaos.database import Stored
from benchmarks.chaos.hotel import WHATSAPP_INBOXES, inbox_of
from benchmarks.chaos.invariants import INVARIANTS
from benchmarks.chaos.observations import Observations

_LEAST_SHARE_ANSWERED = 0.5  # Sending everyone to triage would keep every promise.
_VIOLATIONS_SHOWN = 10


def report(faults: Mapping[str, int], observed: Observations, stored: Stored) -> bool:
    conversations = {posted.conversation for posted in observed.posted.values()}
    got = observed.first_arrivals()
    answered = {arrival.conversation for arrival in got if arrival.kind == "agent"}
    _table("Faults", dict(sorted(faults.items())))
    _table(
        "Traffic",
        {
            "conversations": len(conversations),
            "conversations with a reply from the bot": len(answered),
            "messages acknowledged": sum(posted.is_acknowledged for posted in observed.posted.values()),
            "deliveries": len(got),
            "deliveries that came again under the same id": len(observed.arrivals) - len(got),
            "replies held": len(stored.held_replies),
            "bookings": len(observed.bookings),
            "attempts resumed": stored.resumed_attempts,
            "seconds of the longest gap between deliveries, while customers arrived": _longest_gap(observed),
        },
    )
    _table("Conversations with a reply from the bot, by inbox", dict(sorted(Counter(map(inbox_of, answered)).items())))
    endings = Counter(f"{one.state} {one.triage_reason}".strip() for one in stored.conversations.values())
    _table("How conversations ended", dict(endings.most_common()))

    violations = {promise: list(check(observed, stored)) for promise, check in INVARIANTS.items()}
    violations["Every fault happened"] = [f"never: {fault}" for fault, times in faults.items() if not times]
    is_enough = len(answered) >= _LEAST_SHARE_ANSWERED * len(conversations) > 0
    violations["The bot replied in at least half of the conversations"] = [] if is_enough else [f"in {len(answered)}"]
    replied, begun = (Counter(map(inbox_of, names)) for names in (answered, conversations))
    violations["And in at least half of each WhatsApp inbox's"] = [
        f"{inbox}: in {replied[inbox]} of {begun[inbox]}"
        for inbox in WHATSAPP_INBOXES
        if replied[inbox] < _LEAST_SHARE_ANSWERED * begun[inbox]
    ]
    print()
    for promise, found in violations.items():
        print(f"{'FAILED' if found else 'ok':8}{promise}" + (f" ({len(found)})" if found else ""))
        for violation in found[:_VIOLATIONS_SHOWN]:
            print(f"{'':10}{violation}")
    return not any(violations.values())


def _longest_gap(observed: Observations) -> int:
    """With several machines, it shows whether one process can hold up the others."""
    began = {posted.conversation: posted.at for posted in reversed(observed.posted.values())}
    last_began = max(began.values(), default=0)
    gaps = [after.at - before.at for before, after in pairwise(observed.arrivals) if before.at < last_began]
    return round(max(gaps, default=0))


def _table(title: str, counts: Mapping[str, int]) -> None:
    print(f"\n{title}")
    for name, number in counts.items():
        print(f"{number:8,}  {name}")
