from django.apps import AppConfig, apps
from django.core.signals import request_started
from django.db.models.signals import post_migrate

from plumbing.log_context import clear_log_fields


class RoteiroConfig(AppConfig):
    name = "config"

    def ready(self) -> None:
        from workbench.roles.definitions import sync_roles

        post_migrate.connect(sync_roles, sender=apps.get_app_config("auth"))
        request_started.connect(clear_log_fields)
