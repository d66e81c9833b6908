from django.contrib import admin
from django.urls import path

from workbench.rehearsals.admin import save_rehearsal_view
from workbench.rehearsals.results_page import run_page, run_progress

_staff_only = admin.site.admin_view

urlpatterns = [
    path("rehearsal-runs/<int:pk>/", _staff_only(run_page), name="rehearsal-run"),
    path("rehearsal-runs/<int:pk>/progress/", _staff_only(run_progress), name="rehearsal-progress"),
    path("save-rehearsal/<int:pk>/", _staff_only(save_rehearsal_view), name="save-rehearsal"),
]
