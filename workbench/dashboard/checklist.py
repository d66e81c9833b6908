"""The set-up checklist of a new installation. Each step is worked out from the data, never ticked by hand."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.contrib import admin
from django.contrib.auth.models import User
from django.db.models import Exists, Model, OuterRef, Q
from django.http import HttpRequest
from django.utils.translation import gettext as _

from conversations.models import Agent, Inbox
from plumbing.admin.accessible_choices import accessible_rows
from plumbing.admin.display import list_url, page_url
from scenarios.models import Article, KnowledgeBase, Provider, Scenario, Table


@dataclass(frozen=True)
class Step:
    text: str
    hint: str
    url: str
    is_done: bool
    is_optional: bool = False
    first: tuple[str, str] | None = None  # The words and address of something that may be needed beforehand.


def set_up_steps(request: HttpRequest, inboxes: Sequence[Inbox], *, has_chatted: bool) -> list[Step]:
    """The steps that this person may take. Empty once only optional ones are left."""
    steps = []
    if _may_add(request, Agent):
        steps.append(_agent(request))
    if _may_add(request, Scenario) and request.user.has_perm("scenarios.publish_scenario"):
        steps.append(_scenario(request))
    if _may_add(request, Article):
        steps.append(_knowledge(request, inboxes))
    if _may_add(request, Inbox):
        steps += [_inbox(inboxes), _first_chat(inboxes, has_chatted)]
    if all(step.is_done for step in steps):
        return []
    return [*steps, _colleague(request)] if _may_add(request, User) else steps


def _may_add(request: HttpRequest, model: type[Model]) -> bool:
    return admin.site.get_model_admin(model).has_add_permission(request)


def _agent(request: HttpRequest) -> Step:
    is_done = (
        accessible_rows(request, Agent).filter(~Q(kind="llm") | Exists(Provider.objects.with_chat_model())).exists()
    )
    needs_provider = not is_done and not Provider.objects.with_chat_model().exists()
    return Step(
        _("Add an agent, which writes the replies"),
        _("The “No model” kind needs nothing else: it quotes your articles. An AI model needs a provider."),
        list_url(Agent, "add"),
        is_done,
        first=(_("Connect a model provider"), list_url(Provider, "add")) if needs_provider else None,
    )


def _scenario(request: HttpRequest) -> Step:
    scenarios = accessible_rows(request, Scenario)
    is_done = scenarios.filter(enabled=True, live_version__isnull=False).exists()
    if not is_done and (draft := scenarios.first()):
        hint = _("“%(name)s” is not answering yet: publish it and switch it on.") % {"name": draft.name}
        url = page_url(draft)
    else:
        hint, url = _("It tells the bot how to talk and what to help with."), list_url(Scenario, "add")
    return Step(_("Write a scenario and publish it"), hint, url, is_done)


def _knowledge(request: HttpRequest, inboxes: Sequence[Inbox]) -> Step:
    def has(model: type[Article | Table]) -> Exists:
        return Exists(model.objects.filter(knowledge_base=OuterRef("pk")))

    text, hint = _("Add an article with something that customers ask"), _("Prices, hours, the address, your rules.")
    filled = accessible_rows(request, KnowledgeBase).filter(has(Article) | has(Table))
    if (filled.filter(inboxes__in=inboxes) if inboxes else filled).exists():
        return Step(text, hint, list_url(Article, "add"), True)
    if filled.exists():
        hint = _("No inbox uses your articles yet. Tick their knowledge base under “What the bot knows”.")
        return Step(_("Give your articles to an inbox"), hint, page_url(inboxes[0]), False)
    return Step(text, hint, list_url(Article, "add"), False)


def _inbox(inboxes: Sequence[Inbox]) -> Step:
    hint = _("A web chat works at once, and joins the agent, the scenario and the articles.")
    return Step(_("Add an inbox, where customers write"), hint, list_url(Inbox, "add"), bool(inboxes))


def _first_chat(inboxes: Sequence[Inbox], has_chatted: bool) -> Step:
    if chat_path := next(filter(None, (inbox.channel_type.chat_path(inbox) for inbox in inboxes)), ""):
        hint, url = _("Open the chat and ask something, as a customer would."), chat_path
    elif inboxes:
        hint, url = _("The inbox's page shows the address that your channel sends to."), page_url(inboxes[0])
    else:
        hint, url = _("This needs an inbox."), list_url(Inbox, "add")
    return Step(_("Have a first conversation"), hint, url, has_chatted)


def _colleague(request: HttpRequest) -> Step:
    others = accessible_rows(request, User).filter(is_staff=True, is_active=True).exclude(pk=request.user.pk)
    hint = _("Someone to answer when the bot calls for a person.")
    return Step(_("Add a colleague"), hint, list_url(User, "add"), others.exists(), is_optional=True)
