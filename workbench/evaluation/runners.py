"""Runs a file of cases for `roteiro evaluate`, and tabulates the results."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from django.conf import settings
from rest_framework import serializers

from guardrails.case import Case
from plumbing.api.errors import describe_errors
from scenarios.models import Provider
from scenarios.text.requests import is_request
from workbench.evaluation.case_files import BadCaseFile, read_cases, read_object
from workbench.evaluation.replies import CaseSerializer, check_reply
from workbench.evaluation.routing import RoutingFileSerializer, check_route

REQUEST, REMARK = "request", "remark"
_DEFAULT, _UNCHECKED = "(default)", "(unchecked)"
_REQUESTS_AT_ONCE = 4


class RequestCaseSerializer(serializers.Serializer):
    language = serializers.CharField(default="en", max_length=20)
    text = serializers.CharField(allow_blank=True, trim_whitespace=False, max_length=settings.MAX_MESSAGE_CHARACTERS)
    expect = serializers.ChoiceField(
        [REQUEST, REMARK, "comment"],
        required=False,
        error_messages={"invalid_choice": f'This must be "{REQUEST}" or "{REMARK}".'},
    )

    def validate_expect(self, expect: str) -> str:
        return REQUEST if expect == REQUEST else REMARK


@dataclass(frozen=True)
class CaseResult:
    answer: dict[str, Any]
    description: str
    kind: str | None  # Its row of the table. None for a case with no label.
    is_right: bool


def run_replies(path: Path, provider: Provider | None = None) -> Iterator[CaseResult]:
    lines = list(read_cases(path))
    cases, check = [_parse_reply(number, raw) for number, raw in lines], partial(check_reply, provider=provider)
    with ThreadPoolExecutor(_REQUESTS_AT_ONCE if provider else 1) as threads:
        answers = list(threads.map(check, cases))
    for (number, raw), answer in zip(lines, answers, strict=True):
        if "unchecked" in answer:
            yield CaseResult(answer, f"Line {number}: unchecked. {answer['unchecked']}", _UNCHECKED, is_right=False)
            continue
        got = answer["verdict"] + (" and hand off" if answer["handoff"] else "")
        expected = raw.get("expect", "") + (" and hand off" if raw.get("expect_handoff") else "")
        reasons = " ".join(finding["reason"] for finding in answer["findings"])
        yield CaseResult(
            answer,
            f"Line {number}: {got}{f', expected {expected}' if 'expect' in raw else ''}. {reasons}".rstrip(),
            kind=str(raw.get("kind") or raw["expect"]) if "expect" in raw else None,
            is_right=answer["verdict"] == raw.get("expect") and (answer["handoff"] or not raw.get("expect_handoff")),
        )


def run_routing(path: Path, provider: Provider | None = None) -> Iterator[CaseResult]:
    file = RoutingFileSerializer(data=read_object(path))
    if not file.is_valid():
        raise BadCaseFile(f"{path.name}: {describe_errors(file.errors)}")
    vectors = file.embed_with(provider) if provider else {}
    router = file.to_router(vectors)
    for number, case in enumerate(file.validated_data["cases"], start=1):
        answer = check_route(router, case["text"], vectors.get(case["text"]))
        kind = (case["expect"] or _DEFAULT) if "expect" in case else None
        why = f" by {answer['reason']} ({', '.join(answer['matched'])})" if answer["matched"] else ""
        went = f"{case['text']!r} goes to {answer['scenario'] or _DEFAULT}{why}"
        yield CaseResult(
            answer,
            f"Case {number}: {went}{f', expected {kind}' if kind else ''}.",
            kind=kind,
            is_right=kind is not None and answer["scenario"] == case["expect"],
        )


def run_requests(path: Path, provider: Provider | None = None) -> Iterator[CaseResult]:
    for number, raw in read_cases(path):
        serializer = RequestCaseSerializer(data=raw)
        if not serializer.is_valid():
            raise BadCaseFile(f"Line {number}: {describe_errors(serializer.errors)}")
        case = serializer.validated_data
        got, expected = REQUEST if is_request(case["text"], case["language"]) else REMARK, case.get("expect")
        yield CaseResult(
            {"request": got == REQUEST},
            f"Line {number}: {case['text']!r} is a {got}{f', expected a {expected}' if expected else ''}.",
            kind=expected and f"{case['language']} {expected}",
            is_right=got == expected,
        )


RUNNERS: dict[str, Callable[[Path, Provider | None], Iterator[CaseResult]]] = {
    "replies": run_replies,
    "routing": run_routing,
    "requests": run_requests,
}


def summary_table(results: Sequence[CaseResult]) -> list[str]:
    counts = Counter(result.kind for result in results if result.kind is not None)
    if not counts:
        return []
    right = Counter(result.kind for result in results if result.is_right)
    rows = [(kind, counts[kind], right[kind]) for kind in sorted(counts)] + [("all", counts.total(), right.total())]
    width = max(len("kind"), *map(len, counts))
    return [
        f"{'kind':{width}}  cases  right",
        *(f"{kind:{width}}  {count:5}  {good:5}  {good / count:6.1%}" for kind, count, good in rows),
    ]


def _parse_reply(number: int, raw: dict[str, Any]) -> Case:
    serializer = CaseSerializer(data=raw)
    if not serializer.is_valid():
        raise BadCaseFile(f"Line {number}: {describe_errors(serializer.errors)}")
    if raw.get("expect", "deliver") not in ("deliver", "block"):
        raise BadCaseFile(f'Line {number}: expect: This must be "deliver" or "block".')
    return serializer.to_case()
