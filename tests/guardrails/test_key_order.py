"""PostgreSQL gives a stored tool result back with its keys in another order."""

from datetime import date

import pytest

from guardrails.case import Case, ToolResult
from guardrails.rules import Rules
from guardrails.runner import run_guards


@pytest.mark.parametrize("keys", [("question", "answer"), ("answer", "question")])
def test_a_bare_yes_is_read_with_its_question(keys):
    article = {"question": "Vocês aceitam cachorro?", "answer": "Aceitamos."}
    found = ToolResult("faq_lookup", {"query": "cachorro"}, [{key: article[key] for key in keys}], is_current=True)
    case = Case(language="pt", reply="Aceitamos cachorro.", tool_results=[found], today=date(2030, 3, 12))
    assert not run_guards(case, Rules()).findings
