"""Routes among published versions, with a router for each set of them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from django.db.models import QuerySet

from plumbing.build_cache import BuildCache
from scenarios.embeddings import Embedder
from scenarios.models import Scenario, ScenarioVersion
from scenarios.models.scenario import ScenarioContent
from scenarios.routing.choices import Candidate, RouteReason, example_texts
from scenarios.routing.router import Router

if TYPE_CHECKING:
    from scenarios.llm.embeddings import Vector

LiveRow = tuple[Any, ...]  # From `live_rows`.

_MOST_EMBEDDED_FOR_A_TRIAL = 10


@dataclass(frozen=True)
class Route:
    scenario_id: int
    slug: str
    version_id: int
    reason: RouteReason
    matched: tuple[str, ...] = ()  # The keywords found, or the nearest example.


class _Live(NamedTuple):
    slug: str
    scenario_id: int
    version_id: int
    digest: str


def route(
    text: str,
    *,
    live: Iterable[LiveRow],
    language: str,
    default_id: int,
    sticky_id: int | None = None,
    draft: ScenarioVersion | None = None,
    embed: Embedder | None = None,
) -> Route | None:
    """None if the message falls to the default and that is switched off.

    A frozen `draft` takes part as if it had been published and switched on.
    """
    versions = {row[0]: _Live(*row) for row in live}
    if draft:
        versions[draft.scenario.slug] = _Live(draft.scenario.slug, draft.scenario_id, draft.pk, draft.digest)
    slugs = {version.scenario_id: slug for slug, version in versions.items()}
    router = _router(language, tuple(versions.values()), slugs.get(default_id), is_trial=bool(draft))
    sticky = slugs.get(sticky_id) if sticky_id else None
    choice = router.choose(text, sticky=sticky)
    if embed and choice.reason != RouteReason.KEYWORD:
        router, vector = with_embeddings(router, text, embed, unsaved=draft.examples if draft else ())
        choice = choice if vector is None else router.choose(text, sticky=sticky, vector=vector)
    if choice.key is None:
        return None
    chosen = versions[choice.key]
    return Route(chosen.scenario_id, chosen.slug, chosen.version_id, choice.reason, choice.matched)


def with_embeddings(
    router: Router, text: str, embed: Embedder, *, unsaved: Sequence[str] = ()
) -> tuple[Router, "Vector | None"]:
    """The same router with its examples' vectors, and the text's, if it has examples and the text can be embedded.

    `unsaved` are a trial's examples. Those that have no stored vector are embedded now.
    """
    candidates, language, default = list(router.candidates.values()), router.language, router.default
    if not (any(candidate.examples for candidate in candidates) and (embedding := embed(text))):
        return router, None

    def build(vectors: dict[str, "Vector"]) -> Router:
        missing = [one for one in example_texts([Candidate("", examples=tuple(unsaved))]) if one not in vectors]
        fresh = {one: made.vector for one in missing[-_MOST_EMBEDDED_FOR_A_TRIAL:] if (made := embed(one))}
        return Router(candidates, language, default=default, vectors=vectors | fresh)

    return embedding.built_for(router, lambda: example_texts(candidates), build), embedding.vector


def live_candidates(scenarios: QuerySet[Scenario], *, draft: Scenario | None = None) -> list[Candidate]:
    """What is published and switched on, by slug. A `draft` takes part as if it were both."""
    live = {each.key: each for each in _candidates(tuple(map(_Live._make, live_rows(scenarios))))}
    if draft:
        live[draft.slug] = candidate_of(draft.slug, draft)
    return list(live.values())


def candidate_of(key: str, content: ScenarioContent) -> Candidate:
    return Candidate(
        key,
        keywords=tuple(content.keywords),
        exclusions=tuple(content.exclusions),
        examples=tuple(content.examples),
        priority=content.priority,
        name=content.name,
    )


def live_rows(scenarios: QuerySet[Scenario]) -> QuerySet[Scenario, LiveRow]:
    live = scenarios.filter(enabled=True, live_version__isnull=False).order_by("pk")
    return live.values_list("slug", "pk", "live_version_id", "live_version__digest")


def _candidates(versions: tuple[_Live, ...]) -> list[Candidate]:
    slugs = {version.version_id: version.slug for version in versions}
    rows = ScenarioVersion.with_trials.filter(pk__in=slugs).defer("instructions")
    return [candidate_of(slugs[row.pk], row) for row in rows]


_routers = BuildCache[Router](
    capacity=50_000,
    weigh=lambda router: sum(10 + len(one.examples) + len(one.keywords) // 10 for one in router.candidates.values()),
)


def _router(language: str, versions: tuple[_Live, ...], default: str | None, *, is_trial: bool) -> Router:
    """Versions are frozen, so their ids name the edition. A trial must not replace the customers' router."""
    key = (language, default, is_trial, *(version.scenario_id for version in versions))
    return _routers.get(key, versions, lambda _earlier: Router(_candidates(versions), language, default=default))
