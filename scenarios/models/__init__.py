from scenarios.models.knowledge import Article, KnowledgeBase
from scenarios.models.provider import Provider
from scenarios.models.scenario import CONTENT_FIELDS, Scenario, ScenarioVersion

__all__ = ["CONTENT_FIELDS", "Article", "KnowledgeBase", "Provider", "Scenario", "ScenarioVersion"]
