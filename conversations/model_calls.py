"""The format of `Attempt.model_calls`: each call's provider and tokens.

It is text, so that the statement which adds to an attempt's totals can append to it, and a turn makes no further query.
"""

from typing import NamedTuple

from scenarios.llm.completion import Usage


class ModelCall(NamedTuple):
    provider_id: int  # 0 for an outside agent's own model.
    input_tokens: int
    cached_tokens: int  # A part of the input.
    output_tokens: int


def write_model_call(provider_id: int | None, usage: Usage) -> str:
    return f"{provider_id or 0}:{usage.input_tokens}:{usage.cached_tokens}:{usage.output_tokens} "


def read_model_calls(text: str) -> list[ModelCall]:
    return [ModelCall(*map(int, call.split(":"))) for call in text.split()]
