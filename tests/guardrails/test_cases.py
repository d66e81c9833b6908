"""What an edit to the guards or their language tables costs. The cases are model-labelled.

To see the misses, run `roteiro evaluate replies` on a file in `cases/`.
"""

import re
import tomllib
from pathlib import Path

import pytest

from guardrails.languages import FOLDER, all_languages
from workbench.evaluation.case_files import read_cases
from workbench.evaluation.replies import CaseSerializer, check_reply

CASES = Path(__file__).parent / "cases"
# Lower these when the tables shrink. To add an expression, delete one that no case needs.
MOST_ITEMS, MOST_EXPRESSIONS = 3273, 1478


def is_judged_rightly(case):
    serializer = CaseSerializer(data=case)
    serializer.is_valid(raise_exception=True)
    answer = check_reply(serializer.to_case())
    return (answer["verdict"], answer["handoff"]) == (case["expect"], case.get("expect_handoff", answer["handoff"]))


@pytest.mark.parametrize(
    ("name", "expect", "floor"),
    [
        ("everyday_pt", "deliver", 169),
        ("everyday_pt", "block", 41),
        ("everyday_en", "deliver", 65),
        ("everyday_en", "block", 17),
        ("everyday_es", "deliver", 36),
        ("everyday_es", "block", 7),
        ("wording", "deliver", 97),
        ("wording", "block", 92),
    ],
)
def test_no_fewer_cases_are_judged_rightly(name, expect, floor):
    cases = [case for _, case in read_cases(CASES / f"{name}.jsonl") if case["expect"] == expect]
    misses = [case["reply"] for case in cases if not is_judged_rightly(case)]
    assert len(cases) - len(misses) >= floor, "\n".join(misses)


def test_the_tables_do_not_grow():
    tables = [tomllib.loads(path.read_text(encoding="utf-8")) for path in FOLDER.glob("*.toml")]
    entries = [entry for table in tables for section in table.values() for entry in section.values()]
    items = [item for entry in entries if isinstance(entry, list) for item in entry]
    assert len(items) <= MOST_ITEMS
    assert sum(bool(re.search(r"[\\(\[?*+|]", item)) for item in items) <= MOST_EXPRESSIONS


def test_threads_that_load_the_languages_together_get_the_same_ones():
    assert all_languages.__wrapped__() == all_languages()
