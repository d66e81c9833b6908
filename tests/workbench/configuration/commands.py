"""`load` and `dump` through Django's own entry point."""

import io
import json
import tempfile
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from conversations.models import Agent, Inbox
from guardrails.models import Policy
from scenarios.models import CustomTool, KnowledgeBase, McpServer, Provider, Scenario
from workbench.models import LoadedEntry

SECRET = "whsec_c2VjcmV0LW9mLXRoZS10ZXN0cy0wMDAx"
OTHER_SECRET = "whsec_c2VjcmV0LW9mLXRoZS10ZXN0cy0wMDAy"


def bakery():
    return {
        "format": 1,
        "providers": [{"slug": "main", "base_url": "https://llm.example.com/v1", "model": "m", "api_key": "sk-unseen"}],
        "agents": [{"slug": "outside", "kind": "webhook", "url": "https://agent.example.com", "secret": SECRET}],
        "knowledge": [
            {
                "slug": "shop",
                "articles": [
                    {"question": "Quanto custa o pão?", "answer": "R$ 1,20. 🥖"},
                    {"question": "Que horas abre?", "answer": "Às 6h.", "phrasings": ["Horário?"]},
                ],
            }
        ],
        "scenarios": [
            {"slug": "counter", "name": "Balcão", "instructions": "Atenda.\nSeja breve.", "tools": ["faq_lookup"]},
            {"slug": "orders", "instructions": "Anote o pedido.", "keywords": ["encomenda"]},
        ],
        "inboxes": [
            {
                "slug": "shop",
                "channel": "webhook",
                "secret": SECRET,
                "delivery_url": "https://bridge.example.com",
                "agent": "outside",
                "default_scenario": "counter",
                "scenarios": ["orders"],
                "knowledge": ["shop"],
            }
        ],
    }


def load(content, *options):
    """`content` is bytes, text, or data to write as JSON."""
    content = content if isinstance(content, bytes | str) else json.dumps(content)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "roteiro.yaml")
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        call_command("load", str(file), *options, stdout=(printed := io.StringIO()))
    return printed.getvalue()


def refusal(content, *options):
    """The problems that `load` lists."""
    with pytest.raises(CommandError, match="Nothing was loaded") as refused:
        load(content, *options)
    return [line.strip() for line in str(refused.value).splitlines() if line.startswith("  ")]


def dump():
    call_command("dump", stdout=(printed := io.StringIO()))
    return printed.getvalue()


def writes_of(action):
    with CaptureQueriesContext(connection) as queries:
        action()
    return [query["sql"] for query in queries if query["sql"].startswith(("INSERT", "UPDATE", "DELETE"))]


def empty_the_installation():
    for model in (Inbox, Agent, Provider, Scenario, CustomTool, McpServer, Policy, KnowledgeBase, LoadedEntry):
        model.objects.all().delete()
