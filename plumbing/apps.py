from django.apps import AppConfig
from django.db.models.signals import post_migrate
from django.utils.translation import gettext_lazy as _


class PlumbingConfig(AppConfig):
    name = "plumbing"
    verbose_name = _("System")

    def ready(self) -> None:
        from plumbing.file_sweep import register_file_sweep
        from plumbing.search.sqlite_index import build_missing_indexes

        post_migrate.connect(build_missing_indexes, sender=self)
        register_file_sweep()
