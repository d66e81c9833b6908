from scenarios.admin import custom_tools, knowledge, mcp_servers, providers

__all__ = ["custom_tools", "knowledge", "mcp_servers", "providers"]
