import json
from collections import Counter
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from guardrails.case import Case
from plumbing.api.errors import describe_errors
from workbench.evaluation.case_files import BadCaseFile, read_cases
from workbench.evaluation.replies import CaseSerializer, check_reply

Labelled = dict[str, Any]


class Command(BaseCommand):
    help = "Run the guards over a file of cases, under the default policy."
    requires_system_checks = []  # They would load the admin, which nothing here needs.

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("what", choices=["replies"])
        parser.add_argument("file", type=Path, help="JSON Lines, one case a line.")
        parser.add_argument("--json", action="store_true", dest="as_json", help="Print only one JSON answer a line.")

    def handle(self, *args: Any, file: Path, as_json: bool, **options: Any) -> None:
        try:
            # All are read first, so that a bad line gives an error and no partial answers.
            cases = [(number, raw, _parse(number, raw)) for number, raw in read_cases(file)]
        except BadCaseFile as error:
            raise CommandError(str(error)) from None
        if not cases:
            raise CommandError(f"{file} holds no cases.")
        answered = [(number, raw, check_reply(case)) for number, raw, case in cases]
        if as_json:
            lines = [json.dumps(answer) for _number, _raw, answer in answered]
        else:
            # A case with no label, or with the wrong answer, is worth a line of its own.
            lines = [_describe(*each) for each in answered if not _is_right(each[1], each[2])]
            lines += _table([(raw, answer) for _number, raw, answer in answered if "expect" in raw])
        for line in lines:
            self.stdout.write(line)


def _parse(number: int, raw: Labelled) -> Case:
    serializer = CaseSerializer(data=raw)
    if not serializer.is_valid():
        raise BadCaseFile(f"Line {number}: {describe_errors(serializer.errors)}")
    if raw.get("expect", "deliver") not in ("deliver", "block"):
        raise BadCaseFile(f'Line {number}: expect: This must be "deliver" or "block".')
    return serializer.to_case()


def _is_right(raw: Labelled, answer: dict[str, Any]) -> bool:
    return answer["verdict"] == raw.get("expect") and (answer["handoff"] or not raw.get("expect_handoff"))


def _describe(number: int, raw: Labelled, answer: dict[str, Any]) -> str:
    outcome = answer["verdict"] + (" and hand off" if answer["handoff"] else "")
    expected = raw.get("expect", "") + (" and hand off" if raw.get("expect_handoff") else "")
    reasons = " ".join(finding["reason"] for finding in answer["findings"])
    return f"Line {number}: {outcome}{f', expected {expected}' if 'expect' in raw else ''}. {reasons}".rstrip()


def _table(labelled: list[tuple[Labelled, dict[str, Any]]]) -> list[str]:
    if not labelled:
        return []
    outcomes = [(str(raw.get("kind") or raw["expect"]), _is_right(raw, answer)) for raw, answer in labelled]
    counts = Counter(kind for kind, _is_ok in outcomes)
    right = Counter(kind for kind, is_ok in outcomes if is_ok)
    rows = [(kind, counts[kind], right[kind]) for kind in sorted(counts)] + [("all", counts.total(), right.total())]
    width = max(len("kind"), *map(len, counts))
    return [
        f"{'kind':{width}}  cases  right",
        *(f"{kind:{width}}  {count:5}  {good:5}  {good / count:6.1%}" for kind, count, good in rows),
    ]
