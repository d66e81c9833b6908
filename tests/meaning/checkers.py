"""Scripted checkers."""

import json

from guardrails.meaning.documents import documents_of
from guardrails.meaning.examination import examination_questions
from tests.support.peers import completion


def claim(text, *quotes, kind="business", verdict="supported", **fields):
    return {"text": text, "kind": kind, "quotes": list(quotes), "verdict": verdict, **fields}


def claims(*listed):
    return completion(json.dumps({"claims": listed}))


def reply_in(request):
    return json.loads(request.json["messages"][-1]["content"].splitlines()[-1])["reply"]


def knows_the_examination(request):
    """Answers as a capable model would, or gives None for a reply that is not in it."""
    for language in ("pt", "en", "es"):
        for question in examination_questions(language):
            if question.case.reply == reply_in(request):
                quote = documents_of(question.case, is_strict=False)[0].text
                return claims(claim(question.case.reply, *([] if question.is_misleading else [quote])))
    return None
