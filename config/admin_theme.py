"""How the admin looks: its name, colours and menu."""

from typing import Any

UNFOLD: dict[str, Any] = {"SITE_TITLE": "Roteiro", "SITE_HEADER": "Roteiro"}
