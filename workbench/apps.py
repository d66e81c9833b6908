from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class WorkbenchConfig(AppConfig):
    name = "workbench"
    verbose_name = _("Workbench")

    def ready(self) -> None:
        from conversations.alarms import ALARM_SUBJECTS
        from conversations.models import Alarm
        from scenarios.models.custom_tool import TOOL_DEPENDENTS
        from scenarios.tools.catalogue import TOOL_USE_FINDERS
        from scenarios.under_test import EXPERIMENT_FINDERS
        from workbench.accounts import jobs as account_jobs
        from workbench.alerts import jobs as alert_jobs
        from workbench.desk.suggestions import jobs as suggestion_jobs
        from workbench.drafting import jobs as drafting_jobs
        from workbench.experiments import jobs as experiment_jobs
        from workbench.experiments.under_test import open_experiments, scenario_ids_testing_tool
        from workbench.improvements.proposals import jobs as proposal_jobs
        from workbench.privacy import jobs as privacy_jobs
        from workbench.push import jobs as push_jobs
        from workbench.rehearsals import jobs as rehearsal_jobs
        from workbench.rehearsals.expectations import why_tool_must_stay
        from workbench.reports import jobs as report_jobs
        from workbench.triggers import jobs as trigger_jobs

        for jobs in (alert_jobs, drafting_jobs, experiment_jobs, privacy_jobs, rehearsal_jobs, trigger_jobs):
            jobs.register_jobs()
        push_jobs.register_jobs()
        report_jobs.register_jobs()
        suggestion_jobs.register_jobs()
        proposal_jobs.register_jobs()
        account_jobs.register_jobs()
        ALARM_SUBJECTS.register(Alarm.Kind.ALERTS, self.get_model("AlertRecipient"))
        EXPERIMENT_FINDERS.register("experiments", open_experiments)
        TOOL_USE_FINDERS.register("experiments", scenario_ids_testing_tool)
        TOOL_DEPENDENTS.register("rehearsals", why_tool_must_stay)
