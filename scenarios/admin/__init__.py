from scenarios.admin import knowledge, providers, tools

__all__ = ["knowledge", "providers", "tools"]
