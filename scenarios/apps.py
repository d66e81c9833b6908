from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class ScenariosConfig(AppConfig):
    name = "scenarios"
    verbose_name = _("What the bot knows")

    def ready(self) -> None:
        from scenarios.knowledge.importing.pending import register_import_jobs
        from scenarios.models.custom_tool import TOOL_DEPENDENTS
        from scenarios.tools.catalogue import why_scenarios_need_tool
        from scenarios.tools.custom import TOOL_KINDS
        from scenarios.tools.http import call as http
        from scenarios.tools.mcp import call as mcp

        TOOL_KINDS.register("http", http.KIND)
        TOOL_KINDS.register("mcp", mcp.KIND)
        TOOL_DEPENDENTS.register("scenarios", why_scenarios_need_tool)
        register_import_jobs()
