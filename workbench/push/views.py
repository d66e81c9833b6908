"""A member of staff's own notification settings, and what their browser calls to subscribe."""

from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils import timezone
from django.utils.translation import gettext as _

from plumbing.database import write_transaction
from workbench.desk.queue import may_see_conversations
from workbench.models.push import NotificationPreference
from workbench.push.devices import current_device, delete_devices, is_usable, save_device, set_device_cookie
from workbench.push.names import hides_names
from workbench.push.pending import send_test_push
from workbench.push.web_push import is_valid_subscription, vapid_public_key


def notifications(request: Any) -> HttpResponse:
    if not may_see_conversations(request.user):
        raise PermissionDenied
    if request.method == "POST":
        _apply_button(request)
        return redirect("workbench:notifications")
    context = {
        **admin.site.each_context(request),
        "title": _("Notifications"),
        "this_device": current_device(request),
        "devices": [device for device in request.user.push_devices.all() if is_usable(device)],
        "hides_names": hides_names(request.user),
    }
    return TemplateResponse(request, "admin/push/settings.html", context)


def subscription(request: HttpRequest) -> HttpResponse:
    """GET gives the key to subscribe with, and POST stores the subscription."""
    if not may_see_conversations(request.user):
        raise PermissionDenied
    if request.method != "POST":
        return JsonResponse({"key": vapid_public_key()})
    endpoint, public_key, auth_secret = (request.POST.get(name, "") for name in ("endpoint", "p256dh", "auth"))
    if not is_valid_subscription(endpoint, public_key, auth_secret):
        return JsonResponse({"error": "A subscription needs a public https endpoint and its two keys."}, status=400)
    if "is_renewal" in request.POST and current_device(request) is None:  # Switched off since its page was drawn.
        return JsonResponse({"error": "Notifications are off on this device."}, status=409)
    response = JsonResponse({})
    set_device_cookie(response, save_device(request, endpoint, public_key, auth_secret, now=timezone.now()))
    return response


def _apply_button(request: Any) -> None:
    if "names" in request.POST:
        with write_transaction():
            choice = {"hides_names": request.POST["names"] == "hide"}
            NotificationPreference.objects.update_or_create(user=request.user, defaults=choice)
    elif "remove" in request.POST:
        ids = [device.pk for device in request.user.push_devices.all() if str(device.pk) == request.POST["remove"]]
        delete_devices(request.user.push_devices.filter(pk__in=ids))
        messages.success(request, _("That device will get no more notifications."))
    elif "test" in request.POST:
        if (device := current_device(request)) and send_test_push(device, now=timezone.now()):
            messages.success(request, _("The test was sent. If nothing shows, check “Do not disturb” on this device."))
        else:
            messages.error(request, _("The test was not sent. Switch notifications off and on, and try again."))
