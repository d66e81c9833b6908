"""Lists the models of the service that is picked in a form, before anything is saved."""

from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from plumbing.admin.filters import as_id
from plumbing.diagnostics.checks import Check, Level
from plumbing.http import OutboundError
from scenarios.llm.known_providers import list_models
from scenarios.models import Provider
from workbench.connection_tests.providers import advise_on_provider
from workbench.providers.picker import ProviderPickerForm


@sensitive_post_parameters()
@require_POST
def model_list(request: Any) -> HttpResponse:
    pages, pk = admin.site.get_model_admin(Provider), as_id(request.POST.get("provider"))
    if not (pages.has_change_permission(request) if pk else pages.has_add_permission(request)):
        raise PermissionDenied
    data = request.POST.dict() | {"model": "none yet"}
    form = ProviderPickerForm(data, instance=get_object_or_404(Provider, pk=pk) if pk else None)
    if form.is_valid():
        models, problems = _ask_for_models(form.instance)
    else:
        models, problems = [], [Check(Level.FAILED, str(text)) for texts in form.errors.values() for text in texts]
    chosen = request.POST.get("model", "")
    context = {"form": ProviderPickerForm(initial={"model": chosen}), "models": models, "problems": problems}
    return TemplateResponse(request, "admin/providers/model_choice.html", context)


def _ask_for_models(provider: Provider) -> tuple[list[str], list[Check]]:
    no_list = Check(Level.WARNING, _("This service lists no model that chats. Check it, or type the model's name."))
    try:
        models = list_models(provider.base_url, provider.api_key, secret_headers=provider.secret_headers)
    except OutboundError as error:
        return [], [no_list if error.status in (404, 405, 501) else advise_on_provider(provider, error)]
    return models, [] if models else [no_list]
