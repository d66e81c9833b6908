"""Makes and changes the rows of a business: an inbox for each channel, which share an agent, scenarios and knowledge.

Nothing else is stored. A set-up is unfinished for as long as its inbox has no channel.
"""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from django.contrib.admin.models import ADDITION, CHANGE, DELETION, LogEntry
from django.contrib.auth.models import User
from django.db.models import Model, QuerySet

from conversations.channels.unconnected import UNCONNECTED
from conversations.hours.article import add_hours_article, update_hours_article
from conversations.models import Agent, Inbox
from plumbing.database import write_transaction
from scenarios.knowledge.editing import delete_knowledge
from scenarios.models import KnowledgeBase, Provider
from workbench.starters import create_starter_scenarios


def inboxes_of_business(inbox: Inbox) -> QuerySet[Inbox]:
    """This inbox, and those that have the same agent, default scenario and knowledge. The oldest is first."""
    alike = Inbox.objects.filter(agent=inbox.agent_id, default_scenario=inbox.default_scenario_id)
    bases = inbox.knowledge_ids()
    return Inbox.objects.filter(pk__in=[one.pk for one in alike if one.knowledge_ids() == bases]).order_by("pk")


def lock_setup(user: User) -> None:
    """Inside a transaction: a double tap, or one person's two tabs, then take turns."""
    User.objects.select_for_update(no_key=True).get(pk=user.pk)


def save_row(row: Model, *, by: User) -> None:
    """Validate and save it, with a line in its history. Raises `ValidationError`."""
    is_new = row.pk is None
    row.full_clean()
    row.save()
    log_row(row, ADDITION if is_new else CHANGE, by=by)


def log_row(row: Model, action: int, *, by: User) -> None:
    message: Any = {ADDITION: [{"added": {}}], CHANGE: [{"changed": {"fields": ["Guided set-up"]}}]}.get(action, "")
    LogEntry.objects.log_actions(by.pk, [row], action, message, single_object=True)


def started_by(user: User, *, after: int) -> QuerySet[Inbox]:
    """The inboxes that this person has added since the one whose id is `after`."""
    added = LogEntry.objects.filter(user=user, action_flag=ADDITION, content_type__model="inbox")
    ids = map(int, added.values_list("object_id", flat=True))  # type: ignore[arg-type]
    return Inbox.objects.filter(pk__in=[pk for pk in ids if pk > after]).order_by("pk")


def create_business(
    details: Mapping[str, Any], *, kind: str, language: str, after: int, by: User, now: datetime
) -> Inbox:
    """`after` is the newest inbox's id when the form was opened, so sending it again finds what it made before."""
    with write_transaction():
        lock_setup(by)
        if inbox := started_by(by, after=after).filter(name=details["name"]).first():
            return inbox
        agent, base = Agent(name=details["name"], kind="faq"), KnowledgeBase(name=details["name"])
        save_row(agent, by=by)
        save_row(base, by=by)
        inbox = Inbox(channel=UNCONNECTED, language=language, agent=agent, **details)
        inbox.full_clean(exclude=["default_scenario"])
        create_starter_scenarios(kind, inbox=inbox, language=language, business_name=inbox.name, author=by, now=now)
        log_row(inbox, ADDITION, by=by)
        inbox.knowledge.add(base)
        add_hours_article(inbox, base, author=by, now=now)
    return inbox


def update_business(inbox: Inbox, details: Mapping[str, Any], *, by: User, now: datetime) -> None:
    """A new name also replaces the old one wherever the set-up had put it."""
    with write_transaction():
        lock_setup(by)
        inbox.refresh_from_db()
        old_name, name, old_hours = inbox.name, details["name"], inbox.business_hours
        for each in inboxes_of_business(inbox):
            each.name = each.name.replace(old_name, name, 1)[:200]
            each.variables = {key: name if text == old_name else text for key, text in each.variables.items()}
            each.time_zone, each.business_hours = details["time_zone"], details["business_hours"]
            save_row(each, by=by)
        for row in (inbox.agent, *inbox.knowledge.all()):
            if row.name == old_name != name:
                row.name = name
                save_row(row, by=by)
        inbox.refresh_from_db()
        if old_hours:
            update_hours_article(inbox, old_hours, author=by, now=now)
        else:
            add_hours_article(inbox, knowledge_base_of(inbox, by=by), author=by, now=now)


def knowledge_base_of(inbox: Inbox, *, by: User) -> KnowledgeBase:
    """The oldest base that serves no other business. One is made if there is none."""
    with write_transaction():
        lock_setup(by)
        if base := own_bases(inbox).first():
            return base
        inboxes, base = list(inboxes_of_business(inbox)), KnowledgeBase(name=inbox.name)
        save_row(base, by=by)
        base.inboxes.set(inboxes)
        return base


def own_bases(inbox: Inbox) -> QuerySet[KnowledgeBase]:
    return inbox.knowledge.exclude(inboxes__in=_other_inboxes(inbox)).order_by("pk")


def use_provider(inbox: Inbox, provider: Provider | None, *, by: User) -> None:
    """With None, no model answers. An agent that serves another business, or is a program, is left as it is."""
    with write_transaction():
        lock_setup(by)
        inbox.refresh_from_db()
        agent, inboxes = inbox.agent, list(inboxes_of_business(inbox))
        if agent.kind not in ("faq", "llm") or _other_inboxes(inbox).filter(agent=agent).exists():
            agent = Agent(name=inbox.name)
        agent.kind, agent.provider = "llm" if provider else "faq", provider
        save_row(agent, by=by)
        for each in inboxes:
            if each.agent_id != agent.pk:
                each.agent = agent
                save_row(each, by=by)
    inbox.refresh_from_db()


def can_discard(inbox: Inbox) -> bool:
    return inbox.channel == UNCONNECTED and not inbox.conversations.exists()


def discard_business(inbox: Inbox, *, by: User, now: datetime) -> None:
    """Delete an inbox that never had a channel, and whatever only it used. Its provider stays."""
    with write_transaction(may_be_slow=True):
        agent, scenarios, bases = inbox.agent, list(inbox.all_scenarios()), list(inbox.knowledge.all())
        recipients = list(inbox.alert_recipients.all())
        log_row(inbox, DELETION, by=by)
        inbox.delete()
        unused: list[Model] = [] if agent.inboxes.exists() else [agent]
        unused += [recipient for recipient in recipients if not recipient.inboxes.exists()]
        for row in (*unused, *(scenario for scenario in scenarios if not scenario.inboxes_using())):
            log_row(row, DELETION, by=by)
            row.delete()
        for base in bases:
            if not base.inboxes.exists():
                delete_knowledge(base, author=by, now=now)


def _other_inboxes(inbox: Inbox) -> QuerySet[Inbox]:
    return Inbox.objects.exclude(pk__in=inboxes_of_business(inbox))
