from scenarios.admin.knowledge import articles, bases, tables

__all__ = ["articles", "bases", "tables"]
