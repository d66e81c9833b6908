"""How the admin looks: its name, colours and menu."""

from collections.abc import Callable
from typing import Any

from django.templatetags.static import static
from django.urls import reverse_lazy
from django.utils.translation import gettext_lazy as _

_TEAL = {
    "50": "#f0fdfa",
    "100": "#ccfbf1",
    "200": "#99f6e4",
    "300": "#5eead4",
    "400": "#2dd4bf",
    "500": "#14b8a6",
    "600": "#0f766e",  # Buttons: dark enough for white text.
    "700": "#115e59",
    "800": "#134e4a",
    "900": "#0b3b38",
    "950": "#042f2e",
}


def _static(name: str) -> Callable[[Any], str]:
    return lambda request: static(f"roteiro/{name}")


UNFOLD: dict[str, Any] = {
    "SITE_TITLE": "Roteiro",
    "SITE_HEADER": "Roteiro",
    "SITE_SYMBOL": "signpost",
    "SITE_URL": None,
    "SITE_FAVICONS": [{"rel": "icon", "type": "image/svg+xml", "href": _static("icon.svg")}],
    "SHOW_LANGUAGES": True,
    "COLORS": {"primary": _TEAL},
    "STYLES": [_static("admin.css"), _static("labels.css"), _static("desk/waiting_count.css")],
    "SCRIPTS": [_static("admin.js"), _static("sign_in_again.js"), _static("desk/waiting_count.js")],
    "ACCOUNT": {
        "navigation": [
            {"title": _("Change password"), "link": reverse_lazy("admin:password_change")},
            {"title": _("Two-step sign-in"), "link": reverse_lazy("workbench:two-step")},
        ]
    },
    "SIDEBAR": {"navigation": "workbench.admin.menu.sidebar"},
    "DASHBOARD_CALLBACK": "workbench.admin.home.home",
}
