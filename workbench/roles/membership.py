"""Who has which role, and in which inboxes."""

from collections.abc import Iterable

from django.contrib.auth.models import Group, Permission, User
from django.db import connection
from django.db.models import Q, QuerySet

from conversations.models import Inbox, InboxLimit
from plumbing.access import allowed_inbox_ids
from workbench.roles.definitions import ADMINISTRATOR, ROLES


def role_title(name: str) -> str:
    return str(ROLES[name].title) if name in ROLES else name


def role_names(user: User) -> list[str]:
    """A superuser, such as the one that the first start makes, is an administrator without being in the group."""
    names = {group.name for group in user.groups.all()} | ({ADMINISTRATOR.name} if user.is_superuser else set())
    return sort_role_names(names)


def sort_role_names(names: Iterable[str]) -> list[str]:
    """The standard roles from the least to the most powerful, then the business's own."""
    given = set(names)
    return [*(name for name in ROLES if name in given), *sorted(given - ROLES.keys())]


def set_access(user: User, *, roles: Iterable[str], inboxes: Iterable[Inbox] | None) -> None:
    """Set their roles and inboxes. With `inboxes` None, the person reaches every inbox."""
    roles = list(roles)
    user.groups.set(Group.objects.filter(name__in=roles))
    if inboxes is None:
        InboxLimit.objects.filter(user=user).delete()
    else:
        InboxLimit.objects.get_or_create(user=user)[0].inboxes.set(inboxes)
    # A superuser is bound by neither roles nor limits.
    user.is_superuser = user.is_superuser and ADMINISTRATOR.name in roles and inboxes is None
    user.is_staff = True  # The admin is the only place where anyone signs in.
    user.save(update_fields=["is_superuser", "is_staff"])


def users_managed_by(administrator: User, users: QuerySet[User]) -> QuerySet[User]:
    """The users who reach no more than the administrator, since whoever gets a password link can become them."""
    if (allowed := allowed_inbox_ids(administrator)) is None:
        return users
    others = Inbox.objects.exclude(pk__in=allowed)
    within = InboxLimit.objects.filter(inboxes__in=allowed).exclude(inboxes__in=others)
    return users.filter(pk__in=within.values("user"), is_superuser=False)


def has_rights_of(administrator: User, other: User) -> bool:
    """Whether the administrator has every permission and inbox that `other` has, or would have if switched on."""
    given = Permission.objects.filter(Q() if other.is_superuser else Q(group__user=other) | Q(user=other))
    return _has_all(administrator, given) and users_managed_by(administrator, User.objects.filter(pk=other.pk)).exists()


def may_give_roles(administrator: User, roles: Iterable[str]) -> bool:
    return _has_all(administrator, Permission.objects.filter(group__name__in=list(roles)))


def _has_all(user: User, permissions: QuerySet[Permission]) -> bool:
    return user.has_perms(".".join(row) for row in permissions.values_list("content_type__app_label", "codename"))


def is_last_administrator(user: User) -> bool:
    """Whether no other administrator can sign in and reach every inbox."""
    if connection.in_atomic_block:  # Or two of them could remove each other at the same moment.
        list(Group.objects.select_for_update().filter(name=ADMINISTRATOR.name))
    unlimited = Q(is_superuser=True) | Q(groups__name=ADMINISTRATOR.name, inbox_limit=None)
    return set(User.objects.filter(unlimited, is_active=True, is_staff=True).values_list("pk", flat=True)) == {user.pk}
