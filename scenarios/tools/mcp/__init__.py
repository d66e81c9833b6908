"""Other people's MCP servers: calling them, and importing their tools."""
