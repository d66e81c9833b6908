"""Headers for providers, HTTP tools and MCP servers. A released migration imports them from here."""
