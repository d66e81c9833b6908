"""Pages of the admin that belong to no one model."""

from django.urls import include, path

app_name = "workbench"

urlpatterns = [
    path("", include("workbench.playground.urls")),
    path("", include("workbench.rehearsals.urls")),
    path("", include("workbench.suggestions.urls")),
    path("", include("workbench.triggers.urls")),
]
