"""Redacts, in the prompts that stay, the copies of a batch that retention has removed."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

from conversations.groups.memory_format import rewrite_stored_memories
from conversations.models import Attempt, Turn
from conversations.models.prompt import unpack_prompts
from conversations.prompts.storage import replace_prompt
from workbench.privacy.group_memory import RemovedMemory
from workbench.privacy.redaction import Redactor
from workbench.privacy.removal import RemovedPart

_ATTEMPTS_AT_ONCE = 100


@dataclass(frozen=True)
class PromptCopies:
    """The removed things that prompts may quote. Two that are equal redact the same."""

    removed: RemovedPart
    forgotten: RemovedMemory
    misattributed_quotes: set[str]
    senders: set[str]  # The names and ids of those who have no message left.

    @cached_property
    def redactor(self) -> Redactor:
        names = self.forgotten.names
        return Redactor([*self.removed.texts, *self.misattributed_quotes, *names], self.senders | names)

    def find_clean_attempts(self, conversation_id: int, *, now: datetime) -> set[int]:
        """The ids of attempts with no copy. It needs no lock, since it skips any that may still be written to."""
        past = Attempt.objects.filter(turn__conversation=conversation_id, deadline__lt=now)
        ids = set(past.exclude(turn__status=Turn.Status.OPEN).values_list("pk", flat=True))
        return ids - {pk for pk, _cleaned in self._cleaned(ids)}

    def redact_attempts(self, ids: Collection[int], *, now: datetime) -> None:
        """Call this under the conversation's lock."""
        for pk, cleaned in self._cleaned(ids):
            if "prompt" in cleaned:
                replace_prompt(pk, cleaned.pop("prompt"), now=now)
            if cleaned:
                Attempt.objects.filter(pk=pk).update(**cleaned)

    def _cleaned(self, ids: Collection[int]) -> Iterator[tuple[int, dict[str, Any]]]:
        """Each attempt that holds a copy, with the fields that must change."""
        in_order = sorted(ids)
        for start in range(0, len(in_order), _ATTEMPTS_AT_ONCE):
            some = Attempt.objects.filter(pk__in=in_order[start : start + _ATTEMPTS_AT_ONCE])
            rows = list(some.values("pk", "prompt", "correction", "error", "sources"))
            for row, prompt in zip(rows, unpack_prompts([row["prompt"] for row in rows]), strict=True):
                if changed := self._changes({**row, "prompt": prompt}):
                    yield row["pk"], changed

    def _changes(self, before: dict[str, Any]) -> dict[str, Any]:
        forgotten, is_removed = self.forgotten, self.removed.is_origin_of
        prompt = (
            rewrite_stored_memories(before["prompt"], forgotten.filter_memory) if forgotten.topics else before["prompt"]
        )
        after = self.redactor.redact({"prompt": prompt, "correction": before["correction"], "error": before["error"]})
        after["sources"] = [{**one, "excerpt": ""} if is_removed(one) else one for one in before["sources"]]
        return {name: value for name, value in after.items() if value != before[name]}
