from django.contrib import admin
from django.urls import path

from workbench.connection_tests.plans import PLANNERS
from workbench.connection_tests.views import connection_test

urlpatterns = [
    path(
        f"test-connection/{model._meta.model_name}/<int:pk>/",
        admin.site.admin_view(connection_test),
        {"model": model},
        name=f"test-{model._meta.model_name}",
    )
    for model in PLANNERS
]
