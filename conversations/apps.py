from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class ConversationsConfig(AppConfig):
    name = "conversations"
    verbose_name = _("Conversations")

    def ready(self) -> None:
        from conversations.engine.jobs import register_jobs
        from conversations.tools.builtin import register_builtin_tools

        register_jobs()
        register_builtin_tools()
