from scenarios.admin import knowledge, tools

__all__ = ["knowledge", "tools"]
