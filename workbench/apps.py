from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class WorkbenchConfig(AppConfig):
    name = "workbench"
    verbose_name = _("Workbench")

    def ready(self) -> None:
        from workbench.alerts import jobs as alert_jobs
        from workbench.experiments import jobs as experiment_jobs
        from workbench.privacy import jobs as privacy_jobs
        from workbench.rehearsals import jobs as rehearsal_jobs
        from workbench.triggers import jobs as trigger_jobs

        for jobs in (alert_jobs, experiment_jobs, privacy_jobs, rehearsal_jobs, trigger_jobs):
            jobs.register_jobs()
