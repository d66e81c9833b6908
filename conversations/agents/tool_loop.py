"""Asks a model and runs the tools that it calls, until it answers."""

from functools import partial
from typing import Any

from django.conf import settings
from django.utils.formats import number_format
from django.utils.translation import gettext

from conversations.agents.base import AgentRuntime, Briefing, Reply, ReplyType, ToolOutcome, join_answer
from conversations.agents.images import ImageKey, with_images
from conversations.agents.prompt import Prompt
from conversations.agents.unanswered import extract_unanswered_marks, unanswered_questions
from plumbing.http import OutboundError
from plumbing.text import json_line, wire_name
from scenarios.knowledge.excerpts import Excerpt
from scenarios.knowledge.lookup import KNOWLEDGE_TOOLS, found_nothing
from scenarios.knowledge.selection import CHARACTERS_PER_TOKEN
from scenarios.llm.client import complete
from scenarios.llm.completion import Completion, EmptyAnswer, RequestedCall, Usage
from scenarios.models import Provider
from scenarios.tools.definitions import PART_TOOLS, SAVE_DETAILS

_HANDOFF, _ADD_LABEL = "handoff", "add_label"
_NEED_NO_FOLLOW_UP = (*PART_TOOLS, SAVE_DETAILS)  # When they succeed, the model learns nothing from their results.
_NEAREST_SIZE = 4000
# No tokenizer gets this many characters of prose into a token, and no context window is smaller than this.
_TOO_MANY_CHARACTERS_PER_TOKEN, _SMALLEST_WINDOW = 7, 256
_USUAL_WINDOW = 4096  # Ollama's. A short prompt that is read whole does not show that it has been raised.

_WILL_BE_SENT = "What you wrote beside this call will be sent. Add only what is missing, or nothing."
_WAS_NOT_SENT = "The customer has seen nothing that you wrote so far. Put everything in your final answer."
_NO_MATCH = "No words matched, which does not show that there is no answer. Check what you were shown."


class ToolLoop:
    """One attempt's work. It may start afresh, with another provider or a shorter prompt, and no tool runs twice."""

    def __init__(self, briefing: Briefing, runtime: AgentRuntime) -> None:
        self._briefing, self._runtime = briefing, runtime
        self._tools = {wire_name(tool.name): tool for tool in briefing.tools}
        # As text, for a fresh start: Gemini and DeepSeek refuse another provider's tool calls.
        self.calls: list[str] = []
        self.sent_size = 0  # Of the latest request, in characters.
        self._shown = Excerpt()
        self._answer: list[str] = []  # Written beside calls.
        self._marked: list[str] = []
        self._has_searched = False
        self._has_parts = self._has_failed_call = False

    def run(
        self, provider: Provider, prompt: Prompt, images: dict[ImageKey, str], share_of_time: float
    ) -> Reply | None:
        """None if the attempt has closed. The gateway's cap on calls closes one whose model never answers."""
        self._runtime.record_prompt({"messages": prompt.messages, "tools": prompt.tools}, shared=prompt.shared)
        self._shown, self._answer, self.sent_size = Excerpt(), [], prompt.size
        if prompt.view:
            self._record_shown(prompt.view.overview.whole + prompt.view.chosen)
        messages = with_images(prompt.messages, images).copy()
        while self._runtime.is_open():
            try:
                completion = complete(
                    provider,
                    messages,
                    seconds=self._runtime.seconds_left() * share_of_time,
                    tools=prompt.tools,
                    require_tool=self._briefing.needs_lookup and not self.calls,
                    on_usage=partial(self._record_usage, provider, prompt),
                )
            except EmptyAnswer:
                if not (self._answer or self._has_parts):
                    raise
                return self._reply("", prompt)
            if not completion.calls:
                return self._reply(completion.text, prompt)
            results = self._run_calls(completion, prompt)
            if self._is_whole_answer(completion):
                return self._reply("", prompt)
            messages += [completion.message, *results]
            self.sent_size += sum(len(result["content"]) for result in results)
        return None

    def _is_whole_answer(self, completion: Completion) -> bool:
        """Text beside calls that attached its parts or saved details needs no further call to the model."""
        names = {call.name for call in completion.calls} - {_ADD_LABEL}
        is_done = bool(names) and names.issubset(_NEED_NO_FOLLOW_UP) and not self._has_failed_call
        return is_done and bool(completion.text.strip() and self._answer)

    def _reply(self, last_words: str, prompt: Prompt) -> Reply:
        text = join_answer([*self._answer, self._strip_marks(last_words)])
        if len(text) > settings.MAX_MESSAGE_CHARACTERS:
            raise OutboundError(gettext("The model's answer is too long to send."), is_permanent=True)
        self._look_up_unanswered(text, prompt, hands_off=not (text or self._has_parts))
        return Reply(ReplyType.REPLY, text) if text or self._has_parts else Reply(ReplyType.HANDOFF)

    def _run_calls(self, completion: Completion, prompt: Prompt) -> list[dict[str, Any]]:
        """Text beside a call that brings nothing back is an answer. Beside any other it is "let me look"."""
        tools = [self._tools.get(call.name) for call in completion.calls]
        is_final = any(tool and tool.name == _HANDOFF for tool in tools)
        beside = self._strip_marks(completion.text)
        if is_final or all(tool and tool.echoes_input for tool in tools):
            note = _WILL_BE_SENT if beside else ""
            self._answer += filter(None, [beside])
        else:
            note = _WAS_NOT_SENT if beside or self._answer else ""
            self._answer = []
        results, self._has_failed_call = {}, False
        for call in sorted(completion.calls, key=lambda call: call.name == _HANDOFF):  # It closes the attempt.
            result = results[id(call)] = self._run_call(call, prompt)
            self._has_failed_call |= not result["ok"]
            self._has_parts |= call.name in PART_TOOLS and result["ok"]
            if call.name in _NEED_NO_FOLLOW_UP and not result["ok"] and self._answer:  # It may say "here is the photo".
                note, self._answer = _WAS_NOT_SENT, []
        about = {"about_your_text": note} if note else {}
        return [
            {"role": "tool", "tool_call_id": call.id, "content": json_line(results[id(call)] | about)}
            for call in completion.calls
        ]

    def _run_call(self, call: RequestedCall, prompt: Prompt) -> dict[str, Any]:
        name, arguments = self._tools[call.name].name if call.name in self._tools else call.name, call.arguments
        if name == _HANDOFF and isinstance(arguments, dict):
            text = self._strip_marks(str(arguments.get("text") or ""))
            arguments = arguments | {"text": text} if "text" in arguments else arguments
            self._look_up_unanswered(join_answer([*self._answer, text]), prompt, hands_off=True)
        outcome = self._runtime.call_tool(name, arguments, answer=join_answer(self._answer))
        result = outcome.as_json()
        if name in KNOWLEDGE_TOOLS and outcome.ok:
            self._has_searched = True
            result |= self._nearest_if_no_match(outcome, arguments, prompt)
        self.calls.append(json_line({"tool": name, "arguments": arguments, **result}))
        return result

    def _nearest_if_no_match(self, outcome: ToolOutcome, arguments: dict[str, Any], prompt: Prompt) -> dict[str, Any]:
        """The nearest knowledge, for a model to judge. A lookup in doubt gives none: other agents would quote it."""
        if not found_nothing(outcome.result):
            return {}
        if not (prompt.view and (knowledge := self._briefing.knowledge)):
            return {"note": _NO_MATCH}
        query = str(arguments.get("query") or "")
        nearest = knowledge.nearest(query, _NEAREST_SIZE, besides=prompt.view.overview) - self._shown
        self._record_shown(nearest)
        return {"note": _NO_MATCH} | ({"nearest": nearest.as_text()} if nearest else {})

    def _look_up_unanswered(self, answer: str, prompt: Prompt, *, hands_off: bool) -> None:
        tool = next((name for name in KNOWLEDGE_TOOLS if name in self._tools), None)
        if tool and prompt.view and not self._has_searched:
            self._has_searched = True
            for question in unanswered_questions(self._briefing, answer, self._marked, hands_off=hands_off):
                self._runtime.call_tool(tool, {"query": question})

    def _strip_marks(self, text: str) -> str:
        text, marked = extract_unanswered_marks(text)
        self._marked += marked
        return text

    def _record_shown(self, more: Excerpt) -> None:
        if more and self._briefing.knowledge:
            self._shown += more
            self._runtime.record_knowledge(self._briefing.knowledge.record_of(self._shown))

    def _record_usage(self, provider: Provider, prompt: Prompt, usage: Usage) -> None:
        self._runtime.record_usage(provider, usage)
        if usage.input_tokens < _SMALLEST_WINDOW:
            return
        if prompt.size > usage.input_tokens * _TOO_MANY_CHARACTERS_PER_TOKEN:
            self._runtime.report_truncation(provider, _truncation_warning(prompt, usage))
        elif usage.input_tokens > _USUAL_WINDOW:
            self._runtime.report_truncation(provider, "")


def _truncation_warning(prompt: Prompt, usage: Usage) -> str:
    counts = {"sent": prompt.size / CHARACTERS_PER_TOKEN, "read": usage.input_tokens}
    return gettext(
        "About %(sent)s tokens were sent, and the provider says that it read %(read)s. The bot may be missing "
        "instructions or earlier messages. Raise the model's context length (in Ollama, OLLAMA_CONTEXT_LENGTH), or "
        "lower the agent's “tokens of knowledge to show”."
    ) % {name: number_format(round(count), force_grouping=True) for name, count in counts.items()}
