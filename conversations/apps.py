from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class ConversationsConfig(AppConfig):
    name = "conversations"
    verbose_name = _("Conversations")

    def ready(self) -> None:
        from conversations.agents import AGENT_KINDS, faq, llm
        from conversations.alarm_subjects import watch_alarm_subjects
        from conversations.channels import CHANNELS, unconnected
        from conversations.engine.jobs import register_jobs
        from conversations.models.agent import find_agents_needing_model
        from conversations.orphaned_rows import watch_inbox_links
        from conversations.source_updates import register_update_job
        from conversations.tools.builtin import BUILTIN_TOOLS
        from scenarios.models.provider import AGENTS_NEEDING_MODEL
        from scenarios.tools.definitions import TOOLS

        AGENT_KINDS.register("llm", llm.KIND)
        AGENT_KINDS.register("faq", faq.KIND)
        CHANNELS.register(unconnected.UNCONNECTED, unconnected.CHANNEL)
        register_jobs()
        register_update_job()
        watch_alarm_subjects()
        watch_inbox_links()
        for tool in BUILTIN_TOOLS:
            TOOLS.register(tool.name, tool)
        AGENTS_NEEDING_MODEL.register("agents", find_agents_needing_model)
