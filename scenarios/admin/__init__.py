from scenarios.admin import knowledge, providers, scenarios, versions

__all__ = ["knowledge", "providers", "scenarios", "versions"]
