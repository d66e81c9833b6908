"""Publishes a draft as a new live version, or restores an earlier one."""

import hashlib
import json
from datetime import datetime
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db.models import Max
from django.utils.translation import gettext as _

from plumbing.database import write_transaction
from scenarios.editing import lock_scenario
from scenarios.history import Kind, record_change
from scenarios.models import Scenario, ScenarioVersion
from scenarios.models.scenario import TRIAL_NUMBER, ScenarioContent
from scenarios.under_test import refuse_if_under_test


def content_digest(source: ScenarioContent) -> str:
    content = source.content() | {"policy": source.policy_id}
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def freeze_draft(scenario: Scenario, *, now: datetime) -> ScenarioVersion:
    """A frozen copy of the draft for a trial to run. It is never live, and no list of versions shows it."""
    with write_transaction():
        copy = {"scenario": scenario, "number": TRIAL_NUMBER, "digest": content_digest(scenario)}
        frozen = ScenarioVersion.with_trials.filter(**copy).first()
        return frozen or ScenarioVersion.with_trials.create(**copy, published_at=now, **scenario.content())


def freeze_candidate(saved: Scenario, *, now: datetime, by: User | None, note: str) -> ScenarioVersion:
    """A numbered version of the draft that is not made live, for an experiment. `saved` comes from `lock_scenario`."""
    return ScenarioVersion.objects.create(
        scenario=saved,
        number=(saved.versions.aggregate(last=Max("number"))["last"] or 0) + 1,
        digest=content_digest(saved),
        note=note,
        published_at=now,
        published_by=by,
        **saved.content(),
    )


def publish(
    scenario: Scenario,
    *,
    now: datetime,
    by: User | None = None,
    note: str = "",
    via: str = "",
    despite_experiments: bool = False,
) -> ScenarioVersion:
    """Freeze the saved draft and make it live. An unchanged draft makes no new version. Raises `UnderTest`."""
    with write_transaction():
        saved = lock_scenario(scenario.pk)
        if saved.has_unpublished_changes and not despite_experiments:
            refuse_if_under_test(saved)
        scenario.live_version = _make_live(saved, Kind.PUBLISHED, now=now, by=by, note=note, via=via)
    return scenario.live_version


def restore(
    version: ScenarioVersion, *, now: datetime, by: User | None = None, despite_experiments: bool = False
) -> ScenarioVersion:
    """Publish an earlier version's content again, as `publish_content` does."""
    note = _("Restored from version %(number)d") % {"number": version.number}
    return publish_content(
        version.scenario,
        version.content(),
        now=now,
        by=by,
        note=note,
        kind=Kind.RESTORED,
        despite_experiments=despite_experiments,
    )


def publish_content(
    scenario: Scenario,
    content: dict[str, Any],
    *,
    now: datetime,
    by: User | None,
    note: str,
    via: str = "",
    kind: str = Kind.PUBLISHED,
    despite_experiments: bool = False,
) -> ScenarioVersion:
    """Publish `content` as a new version. A draft that it replaces stays in the history.

    Raises `UnderTest`, or ValidationError if it uses a variable that one of the scenario's inboxes lacks.
    """
    with write_transaction():
        saved = lock_scenario(scenario.pk)
        if problems := saved.variable_problems(content["instructions"]):
            raise ValidationError(problems)
        if not despite_experiments and (saved.live_version is None or saved.live_version.content() != content):
            refuse_if_under_test(saved)
        if saved.has_unpublished_changes and saved.content() != content:
            record_change(saved, Kind.SET_ASIDE, now=now, by=by, old=saved.live_version, new=saved)
        Scenario.objects.filter(pk=saved.pk).update(updated_at=now, **content)
        return _make_live(lock_scenario(saved.pk), kind, now=now, by=by, note=note, via=via)


def _make_live(saved: Scenario, kind: str, *, now: datetime, by: User | None, note: str, via: str) -> ScenarioVersion:
    was_live = saved.live_version
    if was_live and not saved.has_unpublished_changes:
        return was_live
    saved.live_version = freeze_candidate(saved, now=now, by=by, note=note)
    saved.save(update_fields=["live_version"])
    record_change(saved, kind, now=now, by=by, via=via, note=note, old=was_live, new=saved.live_version)
    return saved.live_version
