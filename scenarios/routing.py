"""Chooses the scenario for a message."""

from dataclasses import dataclass
from functools import lru_cache

from django.db import models
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from scenarios.keywords import KeywordIndex, Trigger
from scenarios.models import Scenario, ScenarioVersion


class RouteReason(models.TextChoices):
    KEYWORD = "keyword", _("A keyword matched")
    EXAMPLE = "example", _("The message is like this scenario's examples")
    CHOSEN = "chosen", _("It was chosen for this trial")
    STICKY = "sticky", _("The conversation was already in this scenario")
    DEFAULT = "default", _("Nothing matched, so the inbox's default answered")


@dataclass(frozen=True)
class Route:
    scenario_id: int
    slug: str
    version_id: int
    reason: RouteReason
    matched: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Live:
    slug: str
    scenario_id: int
    version_id: int
    digest: str

    def route(self, reason: RouteReason, matched: tuple[str, ...] = ()) -> Route:
        return Route(self.scenario_id, self.slug, self.version_id, reason, matched)


def route(
    text: str,
    *,
    scenarios: QuerySet[Scenario],
    language: str,
    default_id: int,
    sticky_id: int | None = None,
    draft: ScenarioVersion | None = None,
) -> Route | None:
    """Keywords win, then the scenario that the conversation is in, then the default. None if all are switched off.

    A frozen `draft` takes part as if it had been published and switched on.
    """
    live = scenarios.filter(enabled=True, live_version__isnull=False).order_by("pk")
    rows = live.values_list("slug", "pk", "live_version_id", "live_version__digest")
    versions = {row[0]: _Live(*row) for row in rows}
    if draft:
        versions[draft.scenario.slug] = _Live(draft.scenario.slug, draft.scenario_id, draft.pk, draft.digest)
    if matches := _keyword_index(language, tuple(versions.values())).rank(text):
        return versions[matches[0].key].route(RouteReason.KEYWORD, matches[0].matched)
    by_id = {version.scenario_id: version for version in versions.values()}
    if sticky_id in by_id and sticky_id != default_id:
        return by_id[sticky_id].route(RouteReason.STICKY)
    return by_id[default_id].route(RouteReason.DEFAULT) if default_id in by_id else None


@lru_cache(maxsize=64)
def _keyword_index(language: str, versions: tuple[_Live, ...]) -> KeywordIndex:
    """Versions are frozen and named by the key, so every process sees a change at once with nothing to invalidate."""
    slugs = {version.version_id: version.slug for version in versions}
    rows = ScenarioVersion.with_trials.filter(pk__in=slugs).values_list("pk", "keywords", "priority")
    return KeywordIndex([Trigger(slugs[pk], keywords, priority) for pk, keywords, priority in rows], language)
