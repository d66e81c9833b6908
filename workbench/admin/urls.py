"""Pages of the admin that belong to no one model."""

from django.urls import include, path

app_name = "workbench"

urlpatterns = [
    path("", include("workbench.accounts.urls")),
    path("", include("workbench.desk.urls")),
    path("", include("workbench.connection_tests.urls")),
    path("", include("workbench.drafting.urls")),
    path("", include("workbench.experiments.urls")),
    path("", include("workbench.guide.urls")),
    path("", include("workbench.improvements.urls")),
    path("", include("workbench.playground.urls")),
    path("", include("workbench.privacy.urls")),
    path("", include("workbench.improvements.proposals.urls")),
    path("", include("workbench.providers.urls")),
    path("", include("workbench.teaching.urls")),
    path("", include("workbench.rehearsals.urls")),
    path("", include("workbench.improvements.replay.urls")),
    path("", include("workbench.publishing.urls")),
    path("", include("workbench.push.urls")),
    path("", include("workbench.reports.urls")),
    path("", include("workbench.scheduled.urls")),
    path("", include("workbench.setup.urls")),
    path("", include("workbench.triggers.urls")),
]
