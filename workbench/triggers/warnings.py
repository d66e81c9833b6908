"""The editor's warnings about a draft's triggers, in words."""

from collections.abc import Iterator
from typing import Any

from django.utils import translation
from django.utils.text import Truncator
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from plumbing.text import fold
from scenarios.models import Scenario
from scenarios.models.scenario import ScenarioContent
from scenarios.routing.choices import MAX_EXAMPLES, Candidate
from scenarios.routing.live import candidate_of, live_candidates
from workbench.access import accessible_inboxes
from workbench.triggers.clashes import (
    CapturedExamples,
    Clash,
    Overlap,
    SelfExclusion,
    SharedExample,
    find_clashes,
    find_self_exclusions,
)


def trigger_warnings(scenario: Scenario, user: Any) -> list[str]:
    """Warnings about the saved draft against the live scenarios of its inboxes, in this person's reach."""
    ours = candidate_of(scenario.slug, scenario)
    groups = list(_other_scenarios_by_inbox(scenario, user))
    languages = sorted({language for language, _others in groups}) or [translation.get_language() or "en"]
    found: list[Clash] = [defeat for language in languages for defeat in find_self_exclusions(ours, language)]
    found += [clash for language, others in groups for clash in find_clashes(ours, others, language)]
    warnings = list(dict.fromkeys(_describe(clash, ours) for clash in found))
    if len(ours.examples) > MAX_EXAMPLES:
        warnings.insert(0, _("Only the first %(count)d examples are used.") % {"count": MAX_EXAMPLES})
    return warnings


def keywords_taken(scenario: Scenario, user: Any) -> list[str]:
    """Other scenarios' keywords that would lead here once the draft is published, and do not now."""
    groups = list(_other_scenarios_by_inbox(scenario, user))

    def won_by(content: ScenarioContent | None) -> list[tuple[str, str]]:
        if content is None:
            return []
        ours = candidate_of(scenario.slug, content)
        found = (clash for language, others in groups for clash in find_clashes(ours, others, language))
        won = (one for one in found if isinstance(one, Overlap) and one.winner.key == ours.key)
        return [(one.theirs, one.other.name) for one in won if fold(one.theirs) == fold(one.longer)]

    already = won_by(scenario.live_version)
    sentence = _("“%(keyword)s” will no longer lead to “%(other)s”.")
    taken = dict.fromkeys(pair for pair in won_by(scenario) if pair not in already)
    return [sentence % {"keyword": shortened(keyword), "other": other} for keyword, other in taken]


def _other_scenarios_by_inbox(scenario: Scenario, user: Any) -> Iterator[tuple[str, list[Candidate]]]:
    """A language and the other scenarios of an inbox, once for all the branches that are set up alike."""
    inboxes = accessible_inboxes(user, using=scenario)
    slugs: dict[tuple[int, str], set[str]] = {}
    for pk, language, *used in inboxes.values_list("pk", "language", "default_scenario__slug", "scenarios__slug"):
        slugs.setdefault((pk, language), set()).update(filter(None, used))
    neighbours = Scenario.objects.filter(slug__in=set().union(*slugs.values())).exclude(pk=scenario.pk)
    live = sorted(live_candidates(neighbours), key=lambda each: each.key)
    for language, keys in dict.fromkeys((language, frozenset(keys)) for (_pk, language), keys in slugs.items()):
        yield language, [each for each in live if each.key in keys]


def _describe(clash: Clash, ours: Candidate) -> str:
    match clash:
        case SelfExclusion(exclusion, text, is_keyword=True):
            sentence = _("The keyword “%(text)s” never works, because “%(word)s” rules this scenario out.")
            return sentence % {"text": shortened(text), "word": shortened(exclusion)}
        case SelfExclusion(exclusion, text):
            sentence = _("The example “%(text)s” cannot come here, because “%(word)s” rules this scenario out.")
            return sentence % {"text": shortened(text), "word": shortened(exclusion)}
        case SharedExample(example, other):
            sentence = _("“%(text)s” is also an example of “%(other)s”. Keep it in only one of them.")
            return sentence % {"text": shortened(example), "other": other.name}
        case Overlap():
            return _describe_overlap(clash, ours)
        case CapturedExamples():
            return _describe_capture(clash, ours)


def _describe_overlap(overlap: Overlap, ours: Candidate) -> str:
    if fold(overlap.ours) == fold(overlap.theirs):
        problem = _("“%(ours)s” is also a keyword of “%(other)s”.")
    else:
        problem = _("The keyword “%(ours)s” overlaps “%(theirs)s”, of “%(other)s”.")
    if overlap.winner.key == ours.key:
        outcome = _("A message with “%(longer)s” comes here.")
    else:
        outcome = _("A message with “%(longer)s” goes to “%(winner)s”.")
    keywords = {
        "ours": shortened(overlap.ours),
        "theirs": shortened(overlap.theirs),
        "longer": shortened(overlap.longer),
    }
    return f"{problem} {outcome}" % {**keywords, "other": overlap.other.name, "winner": overlap.winner.name}


def _describe_capture(capture: CapturedExamples, ours: Candidate) -> str:
    count = len(capture.examples)
    if capture.taker.key == ours.key:
        sentence = ngettext(
            "The keyword “%(keyword)s” brings here an example of “%(owner)s”: “%(text)s”",
            "The keyword “%(keyword)s” brings here %(count)d examples of “%(owner)s”, such as “%(text)s”",
            count,
        )
    else:
        sentence = ngettext(
            "“%(taker)s” takes one of these examples with its keyword “%(keyword)s”: “%(text)s”",
            "“%(taker)s” takes %(count)d of these examples with its keyword “%(keyword)s”, such as “%(text)s”",
            count,
        )
    names = {"owner": capture.owner.name, "taker": capture.taker.name}
    return sentence % {
        **names,
        "keyword": shortened(capture.keyword),
        "text": shortened(capture.examples[0]),
        "count": count,
    }


def shortened(text: str) -> str:
    """The text, short enough to quote in a warning."""
    return Truncator(text).chars(80)
