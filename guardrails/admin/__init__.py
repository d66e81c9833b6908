from guardrails.admin import policies

__all__ = ["policies"]
