"""Making a draft live, and going back."""

import hashlib
import json
from datetime import datetime

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db.models import Max
from django.utils.translation import gettext as _

from plumbing.database import write_transaction
from scenarios.editing import locked
from scenarios.history import Kind, record
from scenarios.models import Scenario, ScenarioVersion
from scenarios.models.scenario import TRIAL_NUMBER, ScenarioContent


def digest_of(source: ScenarioContent) -> str:
    content = source.content() | {"policy": source.policy_id}
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def freeze_draft(scenario: Scenario, *, now: datetime) -> ScenarioVersion:
    """A frozen copy of the draft for a trial to run. It is never live, and no list of versions shows it."""
    with write_transaction():
        copy = {"scenario": scenario, "number": TRIAL_NUMBER, "digest": digest_of(scenario)}
        frozen = ScenarioVersion.with_trials.filter(**copy).first()
        return frozen or ScenarioVersion.with_trials.create(**copy, published_at=now, **scenario.content())


def publish(
    scenario: Scenario, *, now: datetime, by: User | None = None, note: str = "", via: str = ""
) -> ScenarioVersion:
    """Freeze the saved draft and make it live. An unchanged draft makes no new version."""
    with write_transaction():
        scenario.live_version = _make_live(locked(scenario.pk), Kind.PUBLISHED, now=now, by=by, note=note, via=via)
    return scenario.live_version


def restore(version: ScenarioVersion, *, now: datetime, by: User | None = None) -> ScenarioVersion:
    """Publish an earlier version's content again, as a new version. The draft that it replaces stays in the history.

    Raises ValidationError if the version uses a variable that one of the scenario's inboxes no longer has.
    """
    with write_transaction():
        saved = locked(version.scenario_id)
        if problems := saved.variable_problems(version.instructions):
            raise ValidationError(problems)
        if saved.has_unpublished_changes:
            record(saved, Kind.SET_ASIDE, now=now, by=by, old=saved.live_version, new=saved)
        Scenario.objects.filter(pk=saved.pk).update(updated_at=now, **version.content())
        note = _("Restored from version %(number)d") % {"number": version.number}
        return _make_live(locked(saved.pk), Kind.RESTORED, now=now, by=by, note=note)


def _make_live(
    saved: Scenario, kind: str, *, now: datetime, by: User | None, note: str, via: str = ""
) -> ScenarioVersion:
    was_live = saved.live_version
    if was_live and not saved.has_unpublished_changes:
        return was_live
    saved.live_version = ScenarioVersion.objects.create(
        scenario=saved,
        number=(saved.versions.aggregate(last=Max("number"))["last"] or 0) + 1,
        digest=digest_of(saved),
        note=note,
        published_at=now,
        published_by=by,
        **saved.content(),
    )
    saved.save(update_fields=["live_version"])
    record(saved, kind, now=now, by=by, via=via, note=note, old=was_live, new=saved.live_version)
    return saved.live_version
