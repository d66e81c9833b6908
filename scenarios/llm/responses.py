"""OpenAI's Responses API in the shape of chat completions, for models that take tools in no other way."""

from collections.abc import Iterator, Mapping
from typing import Any

from scenarios.llm.completion import as_object, as_objects

_ITEMS = "responses_output"  # On an assistant message: the items that it was made from, which go back whole.
_RENAMED = {"max_tokens": "max_output_tokens", "max_completion_tokens": "max_output_tokens"}


def to_responses_request(request: Mapping[str, Any]) -> dict[str, Any]:
    body = {_RENAMED.get(name, name): value for name, value in request.items()}
    body["input"] = [item for message in body.pop("messages") for item in _items(message)]
    if "tools" in body:
        # Here a schema is strict unless told, and a strict one has no optional argument.
        body["tools"] = [{"type": "function", **tool["function"], "strict": False} for tool in body["tools"]]
    if shape := body.pop("response_format", None):
        schema = {**shape["json_schema"], "strict": False} if "json_schema" in shape else {}
        body["text"] = {"format": {"type": shape["type"], **schema}}
    if effort := body.pop("reasoning_effort", None):
        body["reasoning"] = {"effort": effort}
    # OpenAI would otherwise keep the conversation. Unkept, the reasoning has to travel with the tool calls.
    return {"store": False, "include": ["reasoning.encrypted_content"], **body}


def to_chat_completion(response: Mapping[str, Any]) -> dict[str, Any]:
    items = as_objects(response.get("output"))
    parts = [part for item in items if item.get("type") == "message" for part in as_objects(item.get("content"))]
    message = {
        "content": [{"type": "text", "text": part.get("text")} for part in parts if part.get("type") == "output_text"],
        "tool_calls": [
            {"id": item.get("call_id"), "function": {"name": item.get("name"), "arguments": item.get("arguments")}}
            for item in items
            if item.get("type") == "function_call"
        ],
        _ITEMS: items,
    }
    usage = as_object(response.get("usage"))
    return {
        "choices": [{"message": message, "finish_reason": "length" if response.get("status") == "incomplete" else ""}],
        "usage": {
            "prompt_tokens": usage.get("input_tokens"),
            "prompt_tokens_details": usage.get("input_tokens_details"),
            "completion_tokens": usage.get("output_tokens"),
            "completion_tokens_details": usage.get("output_tokens_details"),
        },
    }


def _items(message: Mapping[str, Any]) -> Iterator[Any]:
    if _ITEMS in message:
        yield from message[_ITEMS]
    elif message["role"] == "tool":
        yield {"type": "function_call_output", "call_id": message["tool_call_id"], "output": message["content"]}
    else:
        if content := message.get("content"):
            yield {"role": message["role"], "content": content if isinstance(content, str) else [*map(_part, content)]}
        for call in message.get("tool_calls", ()):
            yield {"type": "function_call", "call_id": call["id"], **call["function"]}


def _part(part: Mapping[str, Any]) -> dict[str, Any]:
    if part["type"] == "image_url":
        return {"type": "input_image", "image_url": part["image_url"]["url"], "detail": "auto"}
    return {"type": "input_text", "text": part["text"]}
