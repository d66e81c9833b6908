from connectors.base import ConnectorConfig


class McpConfig(ConnectorConfig):
    name = "connectors.mcp"
    default = True
    agent_paths = ("/mcp",)

    def ready(self) -> None:
        from conversations.agents import AGENT_PANELS

        AGENT_PANELS.register("mcp_key", "mcp/agent_panel.html")
