"""The gateway and the built-in tools."""

from dataclasses import replace

import pytest

from conversations.models import Alarm, Label, ToolCall
from conversations.tools import builtin
from scenarios.models import Article, Provider
from scenarios.tools.definitions import TOOLS, ToolError, ToolOutput
from tests.support.hotel import make_knowledge, make_scenario, post


@pytest.fixture
def booking(hotel, monkeypatch):
    """Gives the default scenario a tool that changes the world, running the function that the test sets."""

    def install(run, name="book"):
        tool = replace(TOOLS["add_label"], name=name, parameters={"type": "object"}, run=run, echoes_input=False)
        monkeypatch.setitem(TOOLS, name, tool)
        hotel.configure(default_scenario=make_scenario("rooms", tools=[name]))

    return install


def audit(chat):
    return [(call["tool"], call["status"]) for call in chat.record["tool_calls"]]


def test_a_lookup_is_audited_with_its_arguments_and_result(hotel):
    chat = hotel.chat()
    chat.say("oi")
    result = chat.tool("faq_lookup", query="SENHA do wifi").json()["result"]
    assert result[0]["answer"] == "A rede é Mirante e a senha é serra#7315."
    (call,) = chat.record["tool_calls"]
    assert (call["arguments"], call["result"], call["attempt"]) == ({"query": "SENHA do wifi"}, result, chat.turn["id"])
    assert call["duration_ms"] is not None


def test_a_lookup_searches_only_this_inbox_s_knowledge_and_sees_edits_at_once(hotel):
    make_knowledge("south", {"Qual é o horário do check-out?": "Até as 11:00."})
    chat = hotel.chat()
    chat.say("oi")
    assert chat.tool("faq_lookup", query="horário do check-out").json() == {"ok": True, "result": []}

    article = Article.objects.create(
        knowledge_base=hotel.inbox.knowledge.get(), question="Qual é o horário do check-out?", answer="Até as 12:00."
    )
    assert [hit["answer"] for hit in chat.tool("faq_lookup", query="check-out").json()["result"]] == ["Até as 12:00."]
    hotel.skip(1)
    article.answer = "Até as 13:00."
    article.save()
    assert [hit["answer"] for hit in chat.tool("faq_lookup", query="checkout").json()["result"]] == ["Até as 13:00."]


@pytest.mark.parametrize("name", ["add_label", "no_such_tool", "é" * 300])
def test_a_tool_outside_the_version_is_refused_and_recorded(hotel, name):
    chat = hotel.chat()
    chat.say("tem wi-fi?")
    response = chat.tool(name, label="x")
    assert (response.status_code, response.json()["ok"]) == (403, False)
    assert audit(chat) == [(name[:200], "refused")]


@pytest.mark.parametrize(
    ("arguments", "named"),
    [({}, "query"), ({"query": 3}, "query"), ({"query": "x", "conversation": "c2"}, "conversation"), ([], "object")],
)
def test_bad_arguments_are_refused_by_name(hotel, arguments, named):
    chat = hotel.chat()
    chat.say("oi")
    answer = post(f"{chat.turn['tools_url']}/faq_lookup", {"arguments": arguments}, token=chat.turn["token"]).json()
    assert (answer["ok"], answer["error"]["code"]) == (False, "bad_arguments")
    assert named in answer["error"]["message"]
    assert audit(chat) == [("faq_lookup", "refused")]


def test_another_attempt_s_token_opens_no_tool(hotel):
    first, second = hotel.chat(), hotel.chat()
    first.say("oi")
    second.say("oi")
    for token in (second.turn["token"], first.turn["token"][:-1], hotel.key, None):
        assert post(f"{first.turn['tools_url']}/add_label", {}, token=token).status_code == 401
    assert not ToolCall.objects.exists()


def test_the_same_call_again_and_again_is_capped_and_then_goes_to_triage(hotel):
    chat = hotel.chat()
    chat.say("oi")
    assert [chat.tool("faq_lookup", query="spa").json()["ok"] for _ in range(4)] == [True, True, True, False]
    assert chat.status == ("bot", None)
    chat.tool("faq_lookup", query="spa")
    assert chat.status == ("triage", "tool_limit")


def test_calls_are_capped_per_turn_and_the_agent_may_still_answer(hotel):
    hotel.configure_agent(max_tool_calls=2)
    chat = hotel.chat()
    chat.say("oi")
    assert [chat.tool("faq_lookup", query=query).json()["ok"] for query in ("a", "b", "c")] == [True, True, False]
    assert chat.reply("Olá!") == "accepted"


def test_a_message_during_a_booking_causes_one_booking_which_the_next_turn_sees(hotel, booking):
    chat, bookings = hotel.chat(), []

    def book(context, **arguments):
        bookings.append(arguments)
        assert audit(chat) == [("book", "started")]
        chat.post("por favor")
        return ToolOutput({"booking": "KX-481"})

    booking(book)
    chat.say("pode fechar")
    assert chat.tool("book", nights=2).json() == chat.tool("book", nights=2).json()
    assert chat.reply("Pronto!") == "accepted"
    assert (bookings, chat.turn["text"]) == ([{"nights": 2}], "por favor")
    assert chat.turn["tool_results"] == [
        {"tool": "book", "arguments": {"nights": 2}, "result": {"booking": "KX-481"}, "turn": "earlier"}
    ]


def test_a_correction_is_told_the_booking_and_cannot_make_it_twice(hotel, booking):
    bookings = []
    booking(lambda context: ToolOutput(bookings.append(1) or {"done": True}))
    chat = hotel.chat()
    chat.say("pode fechar")
    chat.tool("book")
    assert chat.reply("Ficou em R$ 77.") == "retry"
    assert [result["turn"] for result in chat.turn["tool_results"]] == ["current"]
    assert (chat.tool("book").json()["result"], bookings) == ({"done": True}, [1])


def test_a_booking_that_a_crash_cut_short_is_not_run_again_and_goes_to_a_person(hotel, booking):
    def die(context):
        raise SystemExit

    booking(die)
    chat = hotel.chat()
    hotel.configure_agent(timeout_seconds=600)
    chat.say("pode fechar")
    with pytest.raises(SystemExit):
        chat.tool("book")
    assert chat.tool("book").json()["error"]["code"] == "in_progress"
    hotel.wait(61)
    assert (chat.status, audit(chat)) == (("triage", "tool_interrupted"), [("book", "failed"), ("book", "refused")])


@pytest.mark.parametrize("error", [ToolError("No rooms are left."), KeyError("db-password")])
def test_a_failed_call_is_audited_and_a_bug_s_text_stays_private(hotel, booking, error):
    def fail(context):
        raise error

    booking(fail)
    chat = hotel.chat()
    chat.say("pode fechar")
    message = chat.tool("book").json()["error"]["message"]
    is_bug = not isinstance(error, ToolError)
    assert (message, Alarm.objects.exists()) == ("The tool failed." if is_bug else str(error), is_bug)
    assert audit(chat) == [("book", "failed")]


def test_a_result_over_the_limit_fails(hotel, booking, settings):
    booking(lambda context: ToolOutput("x" * settings.MAX_TOOL_RESULT_BYTES))
    chat = hotel.chat()
    chat.say("pode fechar")
    assert "limit" in chat.tool("book").json()["error"]["message"]


def test_the_handoff_tool_ends_the_turn_with_one_notice(hotel):
    chat = hotel.chat()
    chat.say("quero fazer um casamento aí")
    assert chat.tool("handoff", reason="evento").json()["ok"]
    assert chat.reply("Vou chamar alguém.") == "duplicate"
    assert (chat.status, chat.heard(), len(chat.heard("system"))) == (("triage", "agent_handoff"), [], 1)
    assert audit(chat) == [("handoff", "ok")]


def test_labels_that_differ_by_case_or_accents_are_one(hotel):
    chat = hotel.chat()
    chat.say("oi")
    chat.tool("add_label", label="Ação")
    chat.act("labels", labels=["AÇÃO", " acao "])
    assert (chat.record["labels"], Label.objects.count()) == (["Ação"], 1)
    assert chat.tool("add_label", label=" ").json()["ok"] is False


def test_a_booking_that_failed_is_not_run_again(hotel, booking):
    runs = []

    def book_then_fail(context):
        runs.append(1)
        raise ToolError("The confirmation could not be read.")

    booking(book_then_fail)
    chat = hotel.chat()
    chat.say("pode fechar")
    assert (chat.tool("book").json(), runs) == (chat.tool("book").json(), [1])


def test_giving_back_does_not_ask_again_for_what_was_booked(hotel, booking):
    booking(lambda context: ToolOutput({"done": True}))
    chat = hotel.chat()
    chat.say("pode fechar")
    chat.tool("book")
    hotel.wait(41)
    chat.act("release")
    assert (chat.status, len(chat.dispatches)) == (("bot", None), 1)


def test_a_slow_check_of_a_hand_offs_words_is_not_taken_for_a_crash(hotel, monkeypatch):
    checker = Provider.objects.create(slug="slow", base_url="http://127.0.0.1:9/v1", model="m", timeout_seconds=120)
    hotel.configure_agent(checker=checker, timeout_seconds=300)
    (chat := hotel.chat()).say("Parcela no cartão?")
    submit = builtin.submit_reply

    def submit_slowly(*args, **kwargs):
        hotel.wait(70)
        return submit(*args, **kwargs)

    monkeypatch.setattr(builtin, "submit_reply", submit_slowly)
    chat.tool("handoff")
    assert chat.status == ("triage", "agent_handoff")


def test_an_interrupted_booking_is_named_even_when_a_time_out_came_first(hotel, booking):
    def die(context):
        raise SystemExit

    booking(die)
    chat = hotel.chat()
    chat.say("pode fechar")
    with pytest.raises(SystemExit):
        chat.tool("book")
    hotel.wait(61)
    assert (chat.status, len(chat.heard("system"))) == (("triage", "tool_interrupted"), 1)
    assert "book" in chat.record["notes"][-1]["text"]
