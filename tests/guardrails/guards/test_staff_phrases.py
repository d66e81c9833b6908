import pytest

from guardrails.guards.staff_phrases import pattern_problem
from guardrails.reasons import needs_lookup
from guardrails.rules import Rules
from guardrails.runner import run_guards
from guardrails.verdict import Effect
from tests.guardrails.helpers import case_of


def findings(reply, rules, **parts):
    return [found for found in run_guards(case_of(reply, **parts), rules).findings if found.guard == "staff_phrases"]


@pytest.mark.parametrize(
    ("phrase", "reply", "quoted"),
    [
        ("grátis", "É GRATIS para você", "GRATIS"),
        ("sem dor", "É *sem*\ndor.", "sem*\ndor"),
        ("c++", "We teach C++.", "C++"),
        ("無料", "これは無料です", "無料"),
        ("cura", "O que você procura?", None),
        ("free", "Try the freezer.", None),
        ("  ", "Hello there", None),
    ],
)
def test_a_forbidden_phrase_is_matched_whole(phrase, reply, quoted):
    found = findings(reply, Rules(forbidden_phrases=(phrase,)))
    assert [(one.effect, reply[one.start : one.end]) for one in found] == ([(Effect.RETRY, quoted)] if quoted else [])


@pytest.mark.parametrize("pattern", [r"pavilhão \d+", r"PAVILHAO \d+"])
def test_what_a_pattern_matches_needs_a_source(pattern):
    rules, reply = Rules(factual_patterns=(pattern,)), "😊 Fica no Pavilhão 12."
    (finding,) = findings(reply, rules, language="pt", instructions="Estamos no pavilhão 120.", asked="pavilhão 12?")
    assert (finding.effect, finding.details["value"]) == (Effect.RETRY, "Pavilhão 12")
    assert needs_lookup(finding.code)

    verdict = run_guards(case_of(reply, language="pt", result={"local": "PAVILHAO  12, térreo"}), rules)
    assert not verdict.findings
    assert ("Pavilhão 12", "tool") in [(reply[source.start : source.end], source.origin) for source in verdict.sources]


def test_a_pattern_that_matches_without_end_holds_the_reply():
    (finding,) = findings("x " * 500, Rules(factual_patterns=("x",)), instructions="x")
    assert finding.code == "too_many_matches"


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [(r"gate \w+", ""), ("(a", "invalid"), (r"(a)\1", "invalid"), ("a*", "matches the empty text"), (r"\b", "matches")],
)
def test_an_unusable_pattern_is_named_quietly_and_ignored(pattern, cause, capfd):
    assert pattern_problem(pattern).startswith(cause)
    assert bool(pattern_problem(pattern)) == bool(cause)
    assert findings("aa \ud800", Rules(factual_patterns=(pattern,))) == []
    assert capfd.readouterr().err == ""
