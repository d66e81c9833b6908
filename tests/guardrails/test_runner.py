import re
from dataclasses import replace
from pathlib import Path

import pytest

import guardrails
from guardrails.correction import write_correction
from guardrails.guards import GUARDS
from guardrails.languages import all_languages, get_language
from guardrails.reasons import WORDINGS, explain, guard_title
from guardrails.rules import Mode, Rules
from guardrails.runner import run_guards
from guardrails.values.kinds import KINDS
from guardrails.verdict import Effect, Verdict
from tests.guardrails.helpers import case_of, verdict_on

INVENTED = case_of("A wash is $18, from 9 am. Yes, $18.")


def test_a_watching_guard_only_takes_notes():
    verdict = run_guards(INVENTED, Rules(modes={"grounding": Mode.WATCH}))
    assert {finding.effect for finding in verdict.findings} == {Effect.NOTE}


def test_a_guard_that_is_off_says_nothing():
    assert run_guards(INVENTED, Rules(modes={"grounding": Mode.OFF})) == Verdict()


def test_a_crash_holds_the_reply_and_the_other_guards_still_run(monkeypatch, caplog):
    monkeypatch.setitem(GUARDS, "grounding", replace(GUARDS["grounding"], check=lambda review: [1 / 0]))
    crash, handoff = run_guards(case_of("One moment.")).findings
    assert (crash.guard, crash.code, crash.effect) == ("grounding", "guard_crashed", Effect.ESCALATE)
    assert handoff.guard == "handoff"
    assert "ZeroDivisionError" in caplog.text


def test_the_correction_names_each_value_once_and_the_tools():
    correction = write_correction(INVENTED, run_guards(INVENTED), lookup_tools=["faq_lookup", "prices"])
    assert correction.count('"$18"') == correction.count('"9 am"') == 1
    assert "faq_lookup or prices" in correction
    assert "customer saw nothing" in correction
    assert "hand off" in correction


def test_without_tools_the_correction_asks_for_no_lookup():
    correction = write_correction(INVENTED, run_guards(INVENTED), lookup_tools=[])
    assert "no tool" in correction
    assert "hand off" in correction


def test_findings_are_explained_in_plain_words():
    finding = run_guards(INVENTED).findings[0]
    assert "$18" in explain(finding.code, finding.details)
    assert "…" in explain("wrong_row", {})
    assert explain("retired_code", {}) == "retired_code"
    assert guard_title("loop") != "loop"


def test_every_guard_has_a_title_and_every_kind_a_reason():
    assert len(WORDINGS) == 1 + sum(len(guard.wordings) for guard in GUARDS.values())
    assert {f"unsupported_{kind.name}" for kind in KINDS} <= WORDINGS.keys()


@pytest.mark.parametrize(("code", "table"), [("pt", "pt"), ("pt-BR", "pt"), ("ES_mx", "es"), ("ja", "en"), ("", "en")])
def test_a_language_code_finds_its_table(code, table):
    assert get_language(code).code == table


@pytest.mark.parametrize("language", all_languages().values(), ids=all_languages())
def test_a_language_has_every_entry_that_the_code_reads(language):
    assert language.entries.keys() == get_language("en").entries.keys()
    sections = "|".join({key.partition(".")[0] for key in language.entries})
    source = "".join(path.read_text(encoding="utf-8") for path in Path(guardrails.__file__).parent.rglob("*.py"))
    assert set(re.findall(rf'"((?:{sections})\.[a-z_]+)"', source)) <= language.entries.keys()
    for key, entry in language.entries.items():
        if isinstance(entry, list):
            assert "<" + key.partition(".")[0] not in language.anywhere(key).pattern


@pytest.mark.parametrize(
    ("language", "reply"),
    [
        ("pt", "Estou aqui 24h para ajudar!"),
        ("pt", "Nota 10 para a sua escolha!"),
        ("pt", "A senha é pagi#1071."),
        ("en", "I'm here 24/7."),
    ],
)
def test_compliments_and_codes_that_look_like_claims_are_none(language, reply):
    assert not verdict_on(reply, language=language, instructions="A senha é pagi#1071.").findings


def test_an_emoji_ends_a_sentence_so_a_closing_question_excuses_nothing():
    findings = verdict_on("A garantia é de 2 anos 🔧 Posso aprovar?", language="pt").findings
    assert [finding.code for finding in findings] == ["unsupported_quantity"]


def test_one_word_that_looks_foreign_does_not_change_the_language():
    findings = verdict_on("Consulta marcada para amanhã. Te espero lá!", language="pt").findings
    assert [finding.guard for finding in findings] == ["actions"]
