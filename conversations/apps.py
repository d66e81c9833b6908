from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class ConversationsConfig(AppConfig):
    name = "conversations"
    verbose_name = _("Conversations")

    def ready(self) -> None:
        from conversations.alarm_subjects import watch_alarm_subjects
        from conversations.engine.jobs import register_jobs
        from conversations.orphans import watch_inbox_links
        from conversations.tools.builtin import register_builtin_tools

        register_jobs()
        watch_alarm_subjects()
        watch_inbox_links()
        register_builtin_tools()
