from scenarios.models.custom_tool import CustomTool
from scenarios.models.embedding import Embedding
from scenarios.models.examination import Examination
from scenarios.models.history import ScenarioChange
from scenarios.models.knowledge import Article, KnowledgeBase, KnowledgeChange, KnowledgeSource
from scenarios.models.knowledge_import import KnowledgeImport
from scenarios.models.mcp_server import McpServer
from scenarios.models.provider import Provider
from scenarios.models.scenario import CONTENT_FIELDS, Scenario, ScenarioVersion
from scenarios.models.sendable import KnowledgeChangeFile, KnowledgeFile, Place
from scenarios.models.table import Table

__all__ = [
    "CONTENT_FIELDS",
    "Article",
    "CustomTool",
    "Embedding",
    "Examination",
    "KnowledgeBase",
    "KnowledgeChange",
    "KnowledgeChangeFile",
    "KnowledgeFile",
    "KnowledgeImport",
    "KnowledgeSource",
    "McpServer",
    "Place",
    "Provider",
    "Scenario",
    "ScenarioChange",
    "ScenarioVersion",
    "Table",
]
