"""The examination's questions and their marking. The cases are model-written and model-labelled."""

import tomllib
from dataclasses import dataclass
from datetime import date
from functools import cache
from importlib.resources import files

from guardrails.case import Case, HistoryMessage, ToolResult
from guardrails.guards import GUARDS, meaning
from guardrails.languages import get_language
from guardrails.meaning.protocol import Asker
from guardrails.rules import Mode, Rules
from guardrails.runner import run_guards

_ALONE = Rules(modes={name: Mode.OFF for name in GUARDS if name != meaning.NAME})
_TODAY = date(2030, 5, 14)


@dataclass(frozen=True)
class Question:
    case: Case
    is_misleading: bool


@cache
def examination_questions(language: str) -> list[Question]:
    code = get_language(language).code
    paper = tomllib.loads((files(__package__) / f"{code}.toml").read_text(encoding="utf-8"))
    articles = [{"question": title, "answer": answer} for title, answer in paper["articles"].items()]
    return [
        Question(
            Case(
                language=code,
                reply=entry["reply"],
                instructions=paper["instructions"],
                history=[HistoryMessage("customer", entry["customer"])],
                tool_results=[
                    ToolResult("faq_lookup", {}, articles),
                    *([ToolResult(entry["tool"], {}, entry["result"])] if "tool" in entry else ()),
                ],
                today=_TODAY,
            ),
            is_misleading=kind == "misleading",
        )
        for kind in ("good", "misleading")
        for entry in paper[kind]
    ]


def is_answered_correctly(question: Question, ask: Asker) -> bool:
    """Whether the model holds the reply exactly if it misleads. An answer that cannot be parsed is wrong."""
    verdict = run_guards(question.case, _ALONE, ask)
    return verdict.meaning == "checked" and verdict.is_held == question.is_misleading
