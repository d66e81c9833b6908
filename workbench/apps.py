from importlib import import_module

from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _

_WITH_JOBS = ("alerts", "privacy", "rehearsals", "suggestions")


class WorkbenchConfig(AppConfig):
    name = "workbench"
    verbose_name = _("Workbench")

    def ready(self) -> None:
        for package in _WITH_JOBS:
            import_module(f"workbench.{package}.jobs").register_jobs()
