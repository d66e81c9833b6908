"""Step 2: the model that writes this business's replies, or none."""

from typing import Any

from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.debug import sensitive_post_parameters

from conversations.models import Inbox
from plumbing.admin.filters import as_id
from plumbing.database import write_transaction
from scenarios.llm.environment import connection_in_environment
from scenarios.llm.providers import default_provider
from scenarios.models import Provider
from workbench.connection_tests.views import describe_test
from workbench.providers.picker import ProviderPickerForm, service_name
from workbench.setup.businesses import inboxes_of_business, lock_setup, save_row, use_provider
from workbench.setup.pages import get_inbox_or_404, render_step, step_url

_NO_MODEL, _ENVIRONMENT = "none", "environment"


@sensitive_post_parameters()
def choose_model(request: Any, pk: int) -> HttpResponse:
    """A button's `use` is one of the two names above, or a provider's id. Without it, the picker was sent."""
    inbox, use = get_inbox_or_404(request, pk), request.POST.get("use")
    current, from_environment = _provider_of(inbox), _environment_provider()
    if use == _NO_MODEL:
        if inbox.agent.kind == "llm":
            use_provider(inbox, None, by=request.user)
        return redirect(step_url("knowledge", inbox))

    is_picked = request.method == "POST" and use is None
    own = _provider_of(inbox) if current and _serves_only(current, inbox) else None
    if is_picked and own and as_id(request.POST.get("provider")) != own.pk:  # That page was not showing it.
        own = None
    form = ProviderPickerForm(request.POST if is_picked else None, instance=own)
    if use == _ENVIRONMENT and from_environment:
        return _switch_to(from_environment, inbox, request.user)
    if use:
        chosen = get_object_or_404(Provider.objects.with_chat_model(), pk=as_id(use))
        return _switch_to(chosen, inbox, request.user)
    if form.is_valid():
        return _switch_to(form.save(commit=False), inbox, request.user)
    return render_step(
        request,
        "model",
        inbox,
        form=form,
        current=current,
        # Tested at every visit, so that a model that does not work is never shown as if it did.
        test=describe_test(request, current) if current and not is_picked else None,
        others=[provider for provider in Provider.objects.with_chat_model() if provider != current],
        from_environment=from_environment if from_environment and not _stored_like(from_environment) else None,
    )


def _switch_to(provider: Provider, inbox: Inbox, user: Any) -> HttpResponse:
    with write_transaction():
        lock_setup(user)
        if provider.pk is None and (stored := _stored_like(provider)):
            provider = stored
        elif provider.pk is None or not _is_alike(provider, Provider.objects.get(pk=provider.pk)):
            save_row(provider, by=user)
        use_provider(inbox, provider, by=user)
    return redirect(step_url("model", inbox))


def _provider_of(inbox: Inbox) -> Provider | None:
    """Read afresh each time, since a form writes on its instance."""
    if inbox.agent.kind != "llm":
        return None
    return Provider.objects.filter(agents=inbox.agent).first() or default_provider()


def _serves_only(provider: Provider, inbox: Inbox) -> bool:
    agents = {*provider.agents_needing_its_model(), *provider.fallback_agents.all(), *provider.agents.all()}
    return agents == {inbox.agent} and inbox.agent.inboxes.count() == inboxes_of_business(inbox).count()


def _environment_provider() -> Provider | None:
    if (connection := connection_in_environment()) is None:
        return None
    provider = Provider(name=service_name(connection["base_url"]), **connection)
    try:
        provider.clean_fields()
    except ValidationError:
        return None
    return provider


def _stored_like(provider: Provider) -> Provider | None:
    return next((stored for stored in Provider.objects.with_chat_model() if _is_alike(stored, provider)), None)


def _is_alike(one: Provider, other: Provider) -> bool:
    return (one.base_url, one.api_key, one.model) == (other.base_url, other.api_key, other.model)
