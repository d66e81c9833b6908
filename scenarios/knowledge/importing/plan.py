"""What an import would do. The preview shows it, and the same plan is then carried out."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from plumbing.database import write_transaction
from scenarios.knowledge.changes import lock_bases, make_change
from scenarios.knowledge.comparison import Comparison
from scenarios.knowledge.edits import Edit
from scenarios.knowledge.periods import Period
from scenarios.models import KnowledgeBase, KnowledgeChange, Table


class Item(NamedTuple):
    """What it takes to tell whether a stored article or row and one in the file are the same."""

    name: Hashable
    period: Period
    content: Hashable


@dataclass
class Plan(Comparison):
    problems: list[str] = field(default_factory=list)  # With any, nothing is imported.
    notices: list[str] = field(default_factory=list)
    edits: list[Edit] = field(default_factory=list)
    table: Table | None = None  # As the import would leave it.

    @property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps([self.edits, self.problems], sort_keys=True).encode()).hexdigest()


class PlanChanged(Exception):
    """The import would no longer do what was previewed."""


def import_knowledge(
    make_plan: Callable[[], Plan], *, digest: str, base: KnowledgeBase, file_name: str, author: Any, now: datetime
) -> KnowledgeChange | None:
    """All or nothing. The plan is made again under the lock, since someone may have edited the base meanwhile."""
    with write_transaction(may_be_slow=True):
        lock_bases([base.pk])
        plan = make_plan()
        if plan.problems or plan.digest != digest:
            raise PlanChanged
        action = KnowledgeChange.Action.IMPORTED
        return make_change(plan.edits, action=action, subject=file_name, base_id=base.pk, author=author, now=now)


def pair_items(incoming: Sequence[Item], stored: Sequence[Item], *, ignore_dates: bool) -> dict[int, int]:
    """The stored item that each incoming one updates, by position. The same name on other dates is a new item."""
    likenesses: list[Callable[[Item], Hashable]] = [
        lambda item: item,
        lambda item: (item.name, item.period),
        # A period that was made longer or shorter.
        lambda item: item.period.valid_from and (item.name, item.period.valid_from),
        lambda item: item.period.valid_until and (item.name, item.period.valid_until),
    ]
    if ignore_dates:
        likenesses += [lambda item: (item.name, item.content), lambda item: item.name]
    pairs: dict[int, int] = {}
    for likeness in likenesses:
        free, taken = defaultdict(list), set(pairs.values())
        for position, item in enumerate(stored):
            if position not in taken and (key := likeness(item)):
                free[key].append(position)
        for position, item in enumerate(incoming):
            if position not in pairs and (candidates := free.get(likeness(item))):
                pairs[position] = candidates.pop(0)
    return pairs
