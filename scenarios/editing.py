"""Changing a draft, copying a scenario, and switching one on or off. Each leaves a line in its history."""

from datetime import datetime
from itertools import count
from typing import Any

from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from guardrails.models import Policy
from plumbing.access import allowed_inbox_ids, reserve_rows, reserved_for
from plumbing.base_models import Slugged
from plumbing.database import write_transaction
from scenarios.history import Kind, record_change, snapshot
from scenarios.models.history import ScenarioChange
from scenarios.models.scenario import CONTENT_FIELDS, Scenario
from scenarios.under_test import refuse_if_under_test

_LONGEST_NAME_COPIED = 180  # Leaves room for "(copy 12)".


def lock_scenario(pk: int) -> Scenario:
    """The stored scenario, which nobody else can change until the transaction ends."""
    return Scenario.objects.select_for_update(no_key=True).get(pk=pk)


def save_draft(scenario: Scenario, *, now: datetime, by: User | None = None, via: str = "") -> None:
    """Stores a scenario that was validated, and read under `lock_scenario` unless it is new."""
    with write_transaction():
        if scenario.pk is None:
            scenario.save()
            record_change(scenario, Kind.CREATED, now=now, by=by, via=via, new=scenario)
            return
        saved = lock_scenario(scenario.pk)
        is_edited = snapshot(saved) != snapshot(scenario)
        if is_edited or saved.slug != scenario.slug:
            scenario.save(update_fields=[*CONTENT_FIELDS, "slug", "updated_at"])
        if is_edited:
            record_change(scenario, Kind.EDITED, now=now, by=by, via=via, old=saved, new=scenario)
        set_enabled(scenario, on=scenario.enabled, now=now, by=by, via=via)


def set_enabled(
    scenario: Scenario,
    *,
    on: bool,
    now: datetime,
    by: User | None = None,
    via: str = "",
    despite_experiments: bool = False,
) -> None:
    """No part of the draft: customers feel it at once. Raises `UnderTest`."""
    with write_transaction():
        if lock_scenario(scenario.pk).enabled and not on and not despite_experiments:
            refuse_if_under_test(scenario)
        if Scenario.objects.filter(pk=scenario.pk, enabled=not on).update(enabled=on):
            record_change(scenario, Kind.ENABLED if on else Kind.DISABLED, now=now, by=by, via=via)
    scenario.enabled = on


def clone_scenario(source: Scenario, *, now: datetime, by: User | None = None) -> Scenario:
    """A copy of the draft, in no inbox. Until it is given one, only those who see the source see it."""
    with write_transaction():
        copy: Any = Scenario(**source.content() | {"name": _free_name(source.name)})
        Slugged.clean(copy)  # Only for its slug: a draft is copied whatever its faults.
        copy.save()
        reserve_rows(Scenario, [copy.pk], [inbox.pk for inbox in source.inboxes_using()] or reserved_for(source))
        record_change(copy, Kind.CLONED, now=now, by=by, note=source.name, new=copy)
    return copy


def restore_draft(change: ScenarioChange, *, now: datetime, by: User | None = None) -> None:
    """Makes an earlier draft the draft again. Raises ValidationError if it uses a variable that has since gone."""
    with write_transaction():
        saved, draft = lock_scenario(change.scenario_id), lock_scenario(change.scenario_id)
        for name, value in (snapshot(Scenario()) | change.content).items():  # An old one lacks the newer fields.
            setattr(draft, name, value)
        draft.policy = Policy.objects.filter(pk=change.content["policy_id"]).first()
        draft.check_variables(allowed_ids=allowed_inbox_ids(by) if by else None)
        if snapshot(draft) != snapshot(saved):
            draft.save(update_fields=[*CONTENT_FIELDS, "updated_at"])
            record_change(draft, Kind.BROUGHT_BACK, now=now, by=by, old=saved, new=draft)


def _free_name(name: str) -> str:
    taken = set(Scenario.objects.values_list("name", flat=True))
    patterns = (_("%(name)s (copy)"), _("%(name)s (copy %(number)d)"))
    names = (patterns[number > 1] % {"name": name[:_LONGEST_NAME_COPIED], "number": number} for number in count(1))
    return next(candidate for candidate in names if candidate not in taken)
