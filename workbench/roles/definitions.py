"""What each role may do. A role is a group with the same English name, which every `migrate` brings up to date."""

from dataclasses import dataclass
from typing import Any

from django.apps import apps as installed_apps
from django.contrib.auth.management import create_permissions
from django.db import DEFAULT_DB_ALIAS, transaction
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy
from django_stubs_ext import StrOrPromise


@dataclass(frozen=True)
class Role:
    name: str
    title: StrOrPromise
    summary: StrOrPromise
    permissions: frozenset[str] | None  # None is every permission.


def _permissions(verbs: str, *models: str) -> frozenset[str]:
    return frozenset(model.replace(".", f".{verb}_") for model in models for verb in verbs.split())


_KNOWLEDGE = (
    "scenarios.knowledgebase",
    "scenarios.article",
    "scenarios.table",
    "scenarios.knowledgefile",
    "scenarios.place",
)
_TRIAGE = ("conversations.conversation", "conversations.contact", "conversations.label")
_BOTS_WORK = ("conversations.message", "conversations.turn", "conversations.attempt", "conversations.toolcall")

_EDITING = (
    _permissions("view add change", "scenarios.scenario")
    | _permissions("view add change delete", "workbench.rehearsal")
    | _permissions(
        "view", "scenarios.scenarioversion", "guardrails.policy", "conversations.inbox", "conversations.experiment"
    )
    | _permissions("view", *_KNOWLEDGE, *_TRIAGE, *_BOTS_WORK)
)
_PUBLISHING = (
    _permissions("publish delete", "scenarios.scenario")
    | _permissions("add change delete", *_KNOWLEDGE, "guardrails.policy")
    | _permissions("change", "conversations.inbox")
)

ATTENDANT = Role(
    "Attendant",
    pgettext_lazy("role", "Attendant"),
    _("Answers the customers who are waiting for a person, and looks after contacts and labels."),
    _permissions("view change", *_TRIAGE)
    | _permissions("add", "conversations.label")
    | _permissions("view add change delete", "workbench.savedreply"),
)
EDITOR = Role(
    "Editor",
    pgettext_lazy("role", "Editor"),
    _("Writes and tries drafts of scenarios, and reads conversations. Changes nothing that customers see."),
    _EDITING,
)
PUBLISHER = Role(
    "Publisher",
    pgettext_lazy("role", "Publisher"),
    _("An editor who also publishes scenarios, and changes knowledge, reply policies and house rules."),
    _EDITING | _PUBLISHING,
)
ADMINISTRATOR = Role(
    "Administrator",
    pgettext_lazy("role", "Administrator"),
    _("Does everything. Only administrators see addresses and secrets, and decide who has access."),
    None,
)
ROLES = {role.name: role for role in (ATTENDANT, EDITOR, PUBLISHER, ADMINISTRATOR)}


def sync_roles(*, using: str = DEFAULT_DB_ALIAS, apps: Any = installed_apps, **signal: Any) -> None:
    """Create or update the groups. A missing permission is skipped, since a database may be only partly migrated."""
    try:
        groups, permissions = (apps.get_model("auth", name).objects.using(using) for name in ("Group", "Permission"))
    except LookupError:
        return
    for app in installed_apps.get_app_configs():  # Django makes them one app at a time, some of them after this.
        create_permissions(app, verbosity=0, using=using, apps=apps)
    rows = permissions.values_list("pk", "content_type__app_label", "codename")
    names = {pk: f"{app_label}.{codename}" for pk, app_label, codename in rows}
    with transaction.atomic(using):
        for role in ROLES.values():
            group, _created = groups.get_or_create(name=role.name)
            group.permissions.set(
                [pk for pk, name in names.items() if role.permissions is None or name in role.permissions]
            )
