"""Which browser is whose device, and when it stops being so."""

from collections.abc import Callable
from datetime import datetime, timedelta
from hashlib import sha256

from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils import translation

from plumbing.database import write_transaction
from workbench.models.push import PushDevice

_COOKIE = "push_device"
_COOKIE_LIFE = timedelta(days=400)  # The longest that browsers allow. It is renewed whenever the desk is opened.
_MOST_DEVICES = 10  # For one person.
# The first that a User-Agent has. Most browsers also claim to be those after them.
_SYSTEMS = {
    "iPhone": "iPhone",
    "iPad": "iPad",
    "Android": "Android",
    "Windows": "Windows",
    "Mac": "Mac",
    "X11": "Linux",
}
_BROWSERS = {"Edg": "Edge", "SamsungBrowser": "Samsung", "Firefox": "Firefox", "Chrome": "Chrome", "Safari": "Safari"}


def save_device(request: HttpRequest, endpoint: str, public_key: str, auth_secret: str, *, now: datetime) -> PushDevice:
    """Store this browser's subscription, in place of any that it had, for this person or another."""
    user, digest = request.user, _digest(endpoint)
    assert isinstance(user, User)
    values = {
        "user": user,
        "name": _name_of(request.headers.get("User-Agent", "")),
        "language": translation.get_language(),
        "password_digest": _digest(user.password),
        "endpoint": endpoint,
        "public_key": public_key,
        "auth_secret": auth_secret,
    }
    with write_transaction():
        _of_browser(request).exclude(endpoint_digest=digest).delete()
        PushDevice.objects.filter(endpoint_digest=digest).exclude(user=user).delete()
        device, _is_new = PushDevice.objects.update_or_create(
            endpoint_digest=digest, defaults=values, create_defaults={**values, "created_at": now}
        )
        surplus = user.push_devices.order_by("-pk").values_list("pk", flat=True)[_MOST_DEVICES:]
        PushDevice.objects.filter(pk__in=list(surplus)).delete()
    return device


def set_device_cookie(response: HttpResponse, device: PushDevice) -> None:
    response.set_cookie(
        _COOKIE,
        device.endpoint_digest,
        max_age=_COOKIE_LIFE,
        path=reverse("admin:index"),
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )


def current_device(request: HttpRequest) -> PushDevice | None:
    """This browser, if the person who is signed in has notifications on in it."""
    if _COOKIE not in request.COOKIES:
        return None
    device = _of_browser(request).filter(user=request.user.pk).select_related("user").first()
    return device if device and is_usable(device) else None


def is_usable(device: PushDevice) -> bool:
    """A restore that forgets secrets leaves a device with no endpoint."""
    user = device.user
    return (
        bool(device.endpoint) and user.is_active and user.is_staff and device.password_digest == _digest(user.password)
    )


def delete_devices(devices: QuerySet[PushDevice]) -> None:
    with write_transaction():
        devices.delete()


def follow_sign_ins(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    """Middleware that deletes a browser's device when its owner signs out, or someone else signs in.

    A session that only expires leaves it, or notifications would stop unnoticed every two weeks.
    """

    def middleware(request: HttpRequest) -> HttpResponse:
        if _COOKIE not in request.COOKIES:
            return get_response(request)
        before = request.session.get(SESSION_KEY)
        response = get_response(request)
        after = request.session.get(SESSION_KEY)
        if before != after:
            delete_devices(_of_browser(request).exclude(user=after))
        if after and request.session.modified:  # They may have just changed their password here, or typed the new one.
            with write_transaction():
                for password in User.objects.filter(pk=after).values_list("password", flat=True):
                    _of_browser(request).filter(user=after).update(password_digest=_digest(password))
        return response

    return middleware


def _of_browser(request: HttpRequest) -> QuerySet[PushDevice]:
    digest = request.COOKIES.get(_COOKIE, "")
    return PushDevice.objects.filter(endpoint_digest=digest if digest.isalnum() else "")


def _digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()


def _name_of(user_agent: str) -> str:
    found = (next((name for sign, name in names.items() if sign in user_agent), "") for names in (_SYSTEMS, _BROWSERS))
    return " · ".join(filter(None, found))
