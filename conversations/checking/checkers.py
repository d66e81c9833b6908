"""Which providers check an inbox's replies, and what staff are told when none does."""

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from conversations.agents import AGENT_KINDS
from conversations.models import Agent, Inbox
from guardrails.guards import meaning
from guardrails.rules import Mode
from plumbing.prepared import first, prepared
from scenarios.llm.providers import default_provider
from scenarios.models import Examination, Provider
from scenarios.models.examination import model_digest


def chosen_checkers(agent: Agent) -> list[Provider]:
    """The first choice and then the fallback, examined or not. An outside agent has none unless one was chosen."""
    checker = agent.checker
    if checker is None and AGENT_KINDS[agent.kind].checks_with_own_provider:
        checker = agent.provider or default_provider()
    if checker is None or not AGENT_KINDS[agent.kind].uses_a_model:
        return []
    return list(dict.fromkeys(filter(None, [checker, agent.chat_fallback])))


def qualified_checkers(agent: Agent, language: str) -> list[Provider]:
    """Those that passed their examination. None unless the first did: a fallback is not to see every conversation."""
    chosen = chosen_checkers(agent)
    passed = [one for one in chosen if (examination := find_examination(one, language)) and examination.has_passed]
    return passed if passed[:1] == chosen[:1] else []


def find_examination(provider: Provider, language: str) -> Examination | None:
    return first(_examinations(provider.pk, language, model_digest(provider)))


def why_meaning_is_unchecked(inbox: Inbox) -> str:
    """For staff. Empty if it is checked, or if the agent only quotes."""
    if not AGENT_KINDS[inbox.agent.kind].uses_a_model:
        return ""
    if inbox.rules_for(None).mode_of(meaning.NAME) != Mode.ENFORCE:
        return _("The meaning check is not switched on in this inbox's reply policy.")
    if not (chosen := chosen_checkers(inbox.agent)):
        return _("No model has been chosen to check the meaning. An administrator can choose one on the agent's page.")
    examination, names = find_examination(chosen[0], inbox.language), {"model": chosen[0].model or chosen[0].name}
    if examination is None or examination.right is None:
        if examination and examination.error:
            return _("%(model)s could not be reached for its examination. Roteiro keeps trying.") % names
        return _("%(model)s is still being examined for the job of checking. That takes a minute or two.") % names
    if examination.has_passed:
        return ""
    return _(
        "%(model)s failed the examination for checking, with %(right)d of %(total)d right. An administrator can "
        "choose a more capable model on the agent's page."
    ) % (names | {"right": examination.right, "total": examination.total})


@prepared
def _examinations(provider_id: int, language: str, digest: str) -> QuerySet[Examination]:
    return Examination.objects.filter(provider=provider_id, language=language, digest=digest)
