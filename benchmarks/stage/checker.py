"""A scripted model in the job of checking replies."""

import json
from typing import Any

from benchmarks.stage.stand_in import Answer, Received, completion
from guardrails.examination.questions import examination_questions
from guardrails.meaning.documents import build_documents
from guardrails.meaning.protocol import write_request

_TASK = write_request([], "", [])[0]["content"]


def claim(text: str, *quotes: str, kind: str = "business", verdict: str = "supported", **fields: str) -> dict[str, Any]:
    return {"text": text, "kind": kind, "quotes": list(quotes), "verdict": verdict, **fields}


def claims(*listed: Any) -> Answer:
    return completion(json.dumps({"claims": listed}))


def is_a_check(request: Received) -> bool:
    return request.json["messages"][0]["content"] == _TASK


def reply_in(request: Received) -> str:
    return json.loads(request.json["messages"][-1]["content"].splitlines()[-1])["reply"]


def knows_the_examination(request: Received) -> Answer | None:
    """Answers as a capable model would, or gives None for a reply that is not in it."""
    reply = reply_in(request)
    for language in ("pt", "en", "es"):
        for question in examination_questions(language):
            if question.case.reply == reply:
                quote = build_documents(question.case, is_strict=False)[0].text
                return claims(claim(reply, *([] if question.is_misleading else [quote])))
    return None
