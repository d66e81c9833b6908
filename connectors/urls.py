"""The URLs of every installed connector that has a `urls` module."""

from django.apps import apps
from django.urls import include, path
from django.utils.module_loading import module_has_submodule

from connectors.base import ConnectorConfig

urlpatterns = [
    path("", include(f"{app.name}.urls"))
    for app in apps.get_app_configs()
    if isinstance(app, ConnectorConfig) and module_has_submodule(app.module, "urls")
]
