"""The parts of the inbox's page that call Evolution: the steps of the set-up, and the choice of groups."""

from collections.abc import Callable
from functools import wraps
from typing import Any
from urllib.parse import urlsplit

from django.contrib import admin
from django.core.exceptions import BadRequest, PermissionDenied, ValidationError
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404, render
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from connectors.evolution import client, jids, monitor
from connectors.evolution.checks import check_messages, passes_messages_here, webhook_path
from connectors.evolution.payloads import Group, Webhook
from connectors.evolution.settings import CHANNEL_NAME, EVERY_GROUP, GROUPS, INSTANCE, is_chosen_group
from conversations.admin.inboxes import site_address
from conversations.models import Inbox
from plumbing.access import is_administrator
from plumbing.admin.display import page_url
from plumbing.database import write_transaction
from plumbing.diagnostics.checks import Check, Level
from plumbing.http import OutboundError
from plumbing.phone_numbers import normalize_phone_number


def _inbox_view(view: Callable[[HttpRequest, Inbox], HttpResponse]) -> Callable[..., HttpResponse]:
    """For administrators of that inbox: whoever scans its code decides which number it is."""

    @wraps(view)
    def checked(request: HttpRequest, pk: int) -> HttpResponse:
        pages = admin.site.get_model_admin(Inbox)
        if not is_administrator(request.user) or not pages.has_change_permission(request):
            raise PermissionDenied
        inbox: Any = get_object_or_404(pages.get_queryset(request), pk=pk)
        return view(request, inbox) if inbox.channel == CHANNEL_NAME else HttpResponseRedirect(page_url(inbox))

    return admin.site.admin_view(require_http_methods(["GET", "POST"])(checked))


@_inbox_view
def setup_steps(request: HttpRequest, inbox: Inbox) -> HttpResponse:
    """A POST takes one step. The answer shows the next, from what Evolution says now."""
    url = site_address(request) + webhook_path(inbox)
    context: dict[str, Any] = {"inbox": inbox, "instance": INSTANCE.read(inbox), "webhook_url": url}
    action, pairing = request.POST.get("action"), request.GET.get("pairing", "")
    try:
        if action == "create":
            _create_instance(inbox, url)
        elif action == "webhook":
            _set_webhook(inbox, url, agreed_to_replace=request.POST.get("replaces", ""))
        elif action in ("qr", "code"):
            _start_pairing(inbox, normalize_phone_number(request.POST.get("number", "")) if action == "code" else "")
            pairing = action
        elif request.method == "POST":
            raise BadRequest("The set-up has no such step.")
    except ValidationError as error:
        context |= {"problem": Check(Level.FAILED, error.messages[0]), "number": request.POST.get("number", "")}
    except OutboundError as error:
        context["problem"] = client.explain_error(inbox, error)
    try:
        context |= _find_next_step(inbox, url, pairing)
    except OutboundError as error:
        is_missing = client.is_unknown_instance(error)
        context |= {"step": "create"} if is_missing else {"problem": client.explain_error(inbox, error)}
    return render(request, "evolution/steps.html", context)


@_inbox_view
def choose_groups(request: HttpRequest, inbox: Inbox) -> HttpResponse:
    context: dict[str, Any] = {"inbox": inbox}
    if request.method == "POST":
        chosen = _save_groups(request, inbox)
        return render(request, "evolution/groups.html", context | {"is_saved": True, "count": len(chosen)})
    try:
        groups = client.fetch_groups(inbox)
    except OutboundError as error:
        return render(request, "evolution/groups.html", context | {"problem": client.explain_error(inbox, error)})
    unlisted = set(GROUPS.read(inbox)) - {EVERY_GROUP, *(group.id for group in groups)}
    groups += [Group(id=jid) for jid in unlisted]  # Or saving would drop them unseen.
    groups.sort(key=lambda group: group.subject.casefold())
    context |= {"is_listed": True, "groups": [(group, is_chosen_group(inbox, group.id)) for group in groups]}
    return render(request, "evolution/groups.html", context)


def _find_next_step(inbox: Inbox, url: str, pairing: str) -> dict[str, Any]:
    """The webhook comes before the phone, so that no message arrives with nowhere to go."""
    state, webhook = client.fetch_state(inbox), client.fetch_webhook(inbox)
    if _belongs_to_another(inbox, webhook, url):
        return {"step": "replace", "other_host": _host_of(webhook.url), "replaces": _fingerprint(webhook)}
    if not passes_messages_here(inbox, webhook):
        return {"step": "webhook"}
    # Evolution may have been given a private address of Roteiro's by hand, or the public one may have changed.
    return {"has_other_address": webhook.url.rstrip("/") != url, **_find_pairing_step(inbox, state, pairing)}


def _find_pairing_step(inbox: Inbox, state: str, pairing: str) -> dict[str, Any]:
    if state == "open":
        monitor.record_connected(inbox, now=timezone.now())
        arrivals = check_messages(inbox)
        return {"step": "done", "arrivals": arrivals, "is_waiting": any(one.level != Level.OK for one in arrivals)}
    if pairing in ("qr", "code") and state == "connecting":
        return {"step": pairing, "codes": client.connect(inbox)}
    return {"step": "pair", "has_expired": bool(pairing)}


def _create_instance(inbox: Inbox, url: str) -> None:
    try:
        client.create_instance(inbox)
    except OutboundError as error:
        if error.status != 401:
            raise
        raise ValidationError(
            _("Only Evolution's global key can make an instance. Paste it below, and save.")
        ) from None
    client.set_webhook(inbox, url)


def _set_webhook(inbox: Inbox, url: str, *, agreed_to_replace: str) -> None:
    """If another has been set since the page asked, it asks again."""
    webhook = client.fetch_webhook(inbox)
    if not _belongs_to_another(inbox, webhook, url) or agreed_to_replace == _fingerprint(webhook):
        client.set_webhook(inbox, url)


def _start_pairing(inbox: Inbox, number: str) -> None:
    """Evolution gives a pairing code only for the number with which the pairing began."""
    state = client.fetch_state(inbox)
    if number and state == "connecting":
        monitor.expect_logout(inbox)
        client.log_out(inbox)
    if state != "open":
        client.connect(inbox, number)


def _belongs_to_another(inbox: Inbox, webhook: Webhook, url: str) -> bool:
    return bool(webhook.url) and webhook.url.rstrip("/") != url and not client.has_our_secret(inbox, webhook)


def _fingerprint(webhook: Webhook) -> str:
    """Another program's address may hold its secret, so the page gets only this and the host."""
    return salted_hmac("evolution.webhook", webhook.url, algorithm="sha256").hexdigest()


def _host_of(url: str) -> str:
    try:
        return urlsplit(url).hostname or "?"
    except ValueError:
        return "?"


def _save_groups(request: HttpRequest, inbox: Inbox) -> list[str]:
    chosen = sorted({jid for jid in request.POST.getlist("group") if jids.is_group(jid)})
    with write_transaction():
        current = Inbox.objects.select_for_update(no_key=True).get(pk=inbox.pk)
        GROUPS.write(current, chosen)
        current.save(update_fields=["channel_settings"])
        admin.site.get_model_admin(Inbox).log_change(request, current, [{"changed": {"fields": [GROUPS.name]}}])
    return chosen
