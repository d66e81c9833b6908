"""The MCP server at /mcp: the tool gateway, for agents that speak the Model Context Protocol."""
