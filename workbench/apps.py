from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class WorkbenchConfig(AppConfig):
    name = "workbench"
    verbose_name = _("Workbench")

    def ready(self) -> None:
        from workbench.rehearsals import jobs as rehearsal_jobs
        from workbench.suggestions import jobs as suggestion_jobs

        rehearsal_jobs.register_jobs()
        suggestion_jobs.register_jobs()
