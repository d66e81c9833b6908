from scenarios.admin.knowledge import articles, bases, sendables, tables

__all__ = ["articles", "bases", "sendables", "tables"]
