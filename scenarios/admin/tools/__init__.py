from scenarios.admin.tools import custom_tools, mcp_servers

__all__ = ["custom_tools", "mcp_servers"]
