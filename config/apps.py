from django.apps import AppConfig, apps
from django.db.models.signals import post_migrate


class RoteiroConfig(AppConfig):
    name = "config"

    def ready(self) -> None:
        from workbench.roles.definitions import sync_roles

        post_migrate.connect(sync_roles, sender=apps.get_app_config("auth"))
