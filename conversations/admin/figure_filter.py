"""Narrows the list of conversations to those behind one of the dashboard's figures."""

from typing import Any

from django.contrib import admin


class FigureFilter(admin.SimpleListFilter):
    title = parameter_name = "figure"

    def lookups(self, request: Any, model_admin: Any) -> list[tuple[str, str]]:
        return []
