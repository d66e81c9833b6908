"""Hermes with no plugin: starts a run through the runs API, and polls it until it ends."""

import re
from contextlib import suppress
from time import sleep
from typing import Any

from django.utils.translation import gettext as _

from connectors.hermes.health import API_SERVER, CHECK_SECONDS, fetch_health
from conversations.agents.base import AgentRuntime, Briefing, Reply, ReplyType
from conversations.agents.text_prompt import instructions_and_messages
from conversations.models import Agent
from plumbing.database import release_connection
from plumbing.diagnostics.advice import advise
from plumbing.diagnostics.checks import Check, Level
from plumbing.http import OutboundError, OutboundTimeout, json_body, request
from plumbing.json_input import read_json_object
from scenarios.llm.completion import Usage

_STARTING = "?"  # In place of a run's id, from just before the request until its answer is stored.
_RUN_ID = re.compile(r"[A-Za-z0-9_-]{1,100}")
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.05, 1.0
_POLL_SECONDS, _STOP_SECONDS = 10, 2


def run(agent: Agent, briefing: Briefing, runtime: AgentRuntime) -> Reply | None:
    run_id = runtime.run_id() or _start(agent, briefing, runtime)
    if run_id == _STARTING:
        raise _unconfirmed()
    return _follow(agent, run_id, runtime) if run_id else None


def check(agent: Agent) -> list[Check]:
    health = fetch_health(_base_url(agent), API_SERVER)
    if isinstance(health, Check):
        return [health]
    checks = [Check(Level.OK, _("Hermes answers."), f"hermes-agent {str(health.get('version', ''))[:40]}")]
    try:
        toolsets = _call(agent, "GET", "toolsets", CHECK_SECONDS).get("data")
    except OutboundError as error:
        if_refused = _("The signing secret here must be the same as API_SERVER_KEY in Hermes.")
        if_missing = _("Roteiro needs Hermes Agent 0.19.")
        return [*checks, advise(error, url=agent.url, if_refused=if_refused, if_missing=if_missing)]
    checks.append(Check(Level.OK, _("Hermes accepts the secret.")))
    listed = toolsets if isinstance(toolsets, list) else []
    if enabled := [
        str(toolset.get("name")) for toolset in listed if isinstance(toolset, dict) and toolset.get("enabled")
    ]:
        warning = _("Customers can make Hermes use its own tools. Turn them off with platform_toolsets in config.yaml.")
        checks.append(Check(Level.WARNING, warning, ", ".join(enabled)[:300]))
    return checks


def _start(agent: Agent, briefing: Briefing, runtime: AgentRuntime) -> str:
    """Hermes has no idempotency key here, so a request is repeated only when it surely started nothing."""
    instructions, spoken = instructions_and_messages(briefing, with_token=True)
    recorded = {"messages": [{"role": "system", "content": instructions}, *spoken]}
    runtime.record_prompt(recorded, shared=briefing.instruction_parts)
    # No session id: Hermes would then use its own history, in which a held reply counts as said.
    body = {"instructions": instructions, "conversation_history": spoken[:-1], "input": spoken[-1]["content"]}
    while runtime.is_open():
        runtime.record_run_id(_STARTING)
        try:
            run_id = _call(agent, "POST", "runs", _seconds_left(agent, runtime), body).get("run_id")
        except OutboundError as error:
            if error.may_have_arrived:
                raise _unconfirmed(str(error)) from None
            runtime.record_run_id("")
            if error.status != 429:
                raise
            # All of its runs are taken, and each lasts longer than the engine's few retries would.
            pause = max(_FIRST_PAUSE_SECONDS, 1 if error.retry_after is None else error.retry_after)
            release_connection()
            sleep(min(pause, _seconds_left(agent, runtime)))
            continue
        if not (isinstance(run_id, str) and _RUN_ID.fullmatch(run_id)):
            raise OutboundError(_("The answer is not one that Hermes gives. Check the address."), is_permanent=True)
        runtime.record_run_id(run_id)
        return run_id
    return ""


def _follow(agent: Agent, run_id: str, runtime: AgentRuntime) -> Reply | None:
    pause = _FIRST_PAUSE_SECONDS
    while runtime.is_open():
        if (seconds := runtime.seconds_left()) <= 0:
            _stop(agent, run_id)
            raise OutboundTimeout(agent.timeout_seconds)
        state = _poll(agent, run_id, min(seconds, _POLL_SECONDS))
        if state.get("status") == "completed":
            _record_usage(state.get("usage"), runtime)
            return Reply(ReplyType.REPLY, output if isinstance(output := state.get("output"), str) else "")
        if state.get("status") in ("failed", "cancelled", "interrupted"):
            cause = str(state.get("error") or state["status"])[:500]
            raise OutboundError(_("Hermes could not finish the turn.") + " " + cause, is_permanent=True)
        sleep(pause)
        pause = min(pause * 1.5, _LONGEST_PAUSE_SECONDS)
    if runtime.is_over():  # Otherwise another worker has resumed the attempt, and follows this same run.
        _stop(agent, run_id)
    return None


def _poll(agent: Agent, run_id: str, seconds: float) -> dict[str, Any]:
    try:
        return _call(agent, "GET", f"runs/{run_id}", seconds)
    except OutboundError as error:
        if error.status == 404:
            raise OutboundError(_("Hermes lost the turn, as it does when it restarts."), is_permanent=True) from None
        if error.is_permanent:
            raise
        return {}


def _stop(agent: Agent, run_id: str) -> None:
    """Only saves the model's work: the token of a closed attempt is refused anyway."""
    with suppress(OutboundError):
        _call(agent, "POST", f"runs/{run_id}/stop", _STOP_SECONDS)


def _record_usage(usage: Any, runtime: AgentRuntime) -> None:
    counts: list[Any] = [usage.get(name) for name in ("input_tokens", "output_tokens") if isinstance(usage, dict)]
    if counts and all(isinstance(count, int) and 0 <= count < 10**9 for count in counts):
        runtime.record_usage(None, Usage(*counts))


def _seconds_left(agent: Agent, runtime: AgentRuntime) -> float:
    if (seconds := runtime.seconds_left()) <= 0:
        raise OutboundTimeout(agent.timeout_seconds, may_have_arrived=False)
    return seconds


def _unconfirmed(cause: str = "") -> OutboundError:
    text = _("Hermes did not confirm that it took the turn, which was not sent again in case it had.")
    return OutboundError(f"{text} {cause}".strip(), is_permanent=True)


def _call(agent: Agent, method: str, path: str, seconds: float, payload: Any = None) -> dict[str, Any]:
    answer = request(
        method,
        f"{_base_url(agent)}/v1/{path}",
        body=None if payload is None else json_body(payload),
        headers={"Authorization": f"Bearer {agent.secret}"},
        timeout=seconds,
        secret=agent.secret,
    )
    return read_json_object(answer.body)


def _base_url(agent: Agent) -> str:
    return agent.url.rstrip("/").removesuffix("/v1/runs").removesuffix("/v1")
