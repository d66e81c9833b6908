"""Making a draft live, and going back."""

import hashlib
import json
from datetime import datetime

from django.contrib.auth.models import User
from django.db.models import Max
from django.utils.translation import gettext as _

from plumbing.database import write_transaction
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


def publish(scenario: Scenario, *, now: datetime, by: User | None = None, note: str = "") -> ScenarioVersion:
    """Freeze the saved draft and make it live. An unchanged draft makes no new version."""
    with write_transaction():
        saved = Scenario.objects.select_for_update(no_key=True).get(pk=scenario.pk)
        if saved.live_version is None or saved.has_unpublished_changes:
            content = saved.content()
            saved.live_version = ScenarioVersion.objects.create(
                scenario=saved,
                number=(saved.versions.aggregate(last=Max("number"))["last"] or 0) + 1,
                digest=digest_of(saved),
                note=note,
                published_at=now,
                published_by=by,
                **content,
            )
            saved.save(update_fields=["live_version"])
    scenario.live_version = saved.live_version
    return saved.live_version


def restore(version: ScenarioVersion, *, now: datetime, by: User | None = None) -> ScenarioVersion:
    """Publish an earlier version's content again, as a new version. It replaces the draft too."""
    with write_transaction():
        Scenario.objects.filter(pk=version.scenario_id).update(updated_at=now, **version.content())
        note = _("Restored from version %(number)d") % {"number": version.number}
        return publish(version.scenario, now=now, by=by, note=note)
