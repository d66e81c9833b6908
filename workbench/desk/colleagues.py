"""The people to whom a conversation can be handed."""

from dataclasses import dataclass
from typing import Any

from django.contrib.auth.models import User
from django.db.models import F

from plumbing.access import allowed_inbox_ids, display_name
from plumbing.text import fold


@dataclass
class Colleague:
    user: User
    inbox_ids: set[int] | None  # Those that they share with whoever asks. None is every inbox.

    @property
    def pk(self) -> int:
        return self.user.pk

    @property
    def name(self) -> str:
        return display_name(self.user)

    def works_in(self, inbox_id: int) -> bool:
        return self.inbox_ids is None or inbox_id in self.inbox_ids


def colleagues_of(request: Any) -> list[Colleague]:
    """Everyone who may answer customers in one of this person's inboxes. One query a request."""
    if "colleagues" not in vars(request):
        request.colleagues = _read_colleagues(allowed_inbox_ids(request.user))
    return request.colleagues


def _read_colleagues(shared: frozenset[int] | None) -> list[Colleague]:
    by_role = "django.contrib.auth.backends.ModelBackend"  # The other backend only limits sign-ins.
    staff = User.objects.with_perm("conversations.change_conversation", backend=by_role).filter(is_staff=True)
    people: dict[int, Colleague] = {}
    for user in staff.annotate(limit=F("inbox_limit"), inbox=F("inbox_limit__inboxes")):
        is_limited = user.limit is not None and not user.is_superuser
        person = people.setdefault(user.pk, Colleague(user, set() if is_limited else None))
        if person.inbox_ids is not None and user.inbox and (shared is None or user.inbox in shared):
            person.inbox_ids.add(user.inbox)
    return sorted((person for person in people.values() if person.inbox_ids != set()), key=lambda p: fold(p.name))
