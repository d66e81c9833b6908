"""The manifest and the service worker. Browsers fetch them with nobody signed in, so they hold nothing private."""

import json

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.templatetags.static import static
from django.urls import reverse
from django.views.decorators.cache import cache_control

from conversations.models import Conversation
from plumbing.admin.display import list_url


def manifest(request: HttpRequest) -> HttpResponse:
    icons = [
        {"src": static(f"roteiro/push/icon-{size}.png"), "sizes": f"{size}x{size}", "type": "image/png", "purpose": use}
        for size in (192, 512)
        for use in ("any", "maskable")
    ]
    content = {
        "id": reverse("admin:index"),
        "name": "Roteiro",
        "scope": reverse("admin:index"),
        "start_url": f"{list_url(Conversation)}?waiting=yes",
        "display": "standalone",
        "theme_color": "#0f766e",
        "background_color": "#ffffff",
        "icons": icons,
    }
    return JsonResponse(content, content_type="application/manifest+json")


@cache_control(no_cache=True)
def service_worker(request: HttpRequest) -> HttpResponse:
    """The offline page is part of the script, so that the worker needs no cache at all."""
    values = {
        "offlinePage": render_to_string("admin/push/offline.html"),
        "icon": static("roteiro/push/icon-192.png"),
        "badge": static("roteiro/push/badge.png"),
        "conversations": list_url(Conversation),
    }
    script = f"const SETTINGS = {json.dumps(values)};\nimportScripts({json.dumps(static('roteiro/push/worker.js'))});\n"
    return HttpResponse(script, content_type="text/javascript")
