"""One request to an OpenAI-compatible provider, with its failures sorted by what can be done about them."""

import json
import re
import time
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import parse_qsl, urlsplit

import httpx2
from django.utils.translation import gettext as _

from plumbing import http
from plumbing.http import OutboundError, OutboundTimeout
from plumbing.json_input import read_json_or_raw
from scenarios.http_calls.headers import Scrubber, parse_headers
from scenarios.llm.completion import UnusableAnswer, as_object, first_choice
from scenarios.models import Provider

if TYPE_CHECKING:
    from openai import OpenAI

Result = TypeVar("Result")

_LONGEST_PAUSE_SECONDS = 5
_USUAL_PAUSE_SECONDS = 0.5
_ONLY_THIS_KEY: Any = {"security": {"bearer_auth": True}}  # Never OPENAI_ADMIN_KEY.
# Groq answers 400, at random, when it cannot parse what its own model wrote.
_BAD_GENERATION = re.compile("tool_use_failed|failed_generation")
_NO_CREDIT = re.compile("insufficient_quota")  # OpenAI's 429 that no wait will cure.
_TOO_LONG = re.compile(
    r"context[ _](?:length|size|window)|maximum context|(?:prompt|input) is too long|input token count|too many tokens",
    re.IGNORECASE,
)


class ProviderRefusal(OutboundError):
    """The provider answered with an error."""

    def __init__(self, response: httpx2.Response, provider: Provider) -> None:
        secrets = Scrubber([provider.api_key, *parse_headers(provider.secret_headers).values()])
        error = http.status_error(response, secret=secrets)
        self.body = response.text  # Unlike the message, it may quote the key.
        is_random = bool(_BAD_GENERATION.search(self.body))
        self.is_too_long = not is_random and error.status != 429 and bool(_TOO_LONG.search(self.body))
        self.blames_the_request = not is_random and error.status in (400, 413, 422)
        is_permanent = (error.is_permanent and not is_random) or self.is_too_long or bool(_NO_CREDIT.search(self.body))
        super().__init__(str(error), is_permanent=is_permanent, retry_after=error.retry_after, status=error.status)

    @property
    def may_blame_images(self) -> bool:
        """For a model that cannot see, OpenRouter answers 404 and llama.cpp 500."""
        return self.blames_the_request or self.status in (404, 415, 500)


def post_json(provider: Provider, path: str, body: Mapping[str, Any], deadline: float) -> dict[str, Any]:
    # The SDK's typed methods would take longer to walk through the messages than sending them does.
    raw = call(provider, deadline, lambda sdk: sdk.post(path, body=body, cast_to=bytes, options=_ONLY_THIS_KEY))
    answer = read_json_or_raw(raw)
    if not isinstance(answer, dict):
        raise UnusableAnswer(_("The answer is not a model provider's. Check the base URL: it usually ends in /v1."))
    # Once its model has started, OpenRouter can no longer change the status, so it puts the real one in the body.
    if error := answer.get("error") or first_choice(answer).get("error"):
        code = str(as_object(error).get("code"))
        status = int(code) if re.fullmatch(r"[45]\d\d", code) else 502
        request = httpx2.Request("POST", provider.base_url)
        raise ProviderRefusal(httpx2.Response(status, text=json.dumps(error), request=request), provider)
    return answer


def call(provider: Provider, deadline: float, ask: Callable[["OpenAI"], bytes]) -> bytes:
    """One request through the SDK, with its failures as `OutboundError`."""
    import openai  # It takes most of a second to import, which commands that call no model should not pay.

    timeout = min(provider.timeout_seconds, deadline - time.monotonic())
    if timeout <= 0:
        raise OutboundError("No time was left to ask the model.", is_permanent=True)
    address = urlsplit(provider.base_url)
    sdk = openai.OpenAI(
        base_url=address._replace(query="", fragment="").geturl(),  # The SDK would add the path after the query.
        default_query=dict(parse_qsl(address.query)),
        default_headers={name.title(): value for name, value in parse_headers(provider.secret_headers).items()},
        api_key=provider.api_key or "no-key-is-set",  # Left empty, the SDK would send OPENAI_API_KEY to any provider.
        max_retries=0,
        timeout=timeout,
        http_client=http.client(),
    )
    try:
        return ask(sdk)
    except openai.APIStatusError as refusal:
        raise ProviderRefusal(refusal.response, provider) from None
    except openai.APIConnectionError as failure:
        raise http.transport_error(failure.__cause__ or failure, timeout) from None


def retry_once(ask: Callable[[], Result], deadline: float) -> Result:
    """Get past a blip. A longer wait is the caller's to schedule, since this one holds a thread."""
    try:
        return ask()
    except OutboundError as error:
        pause = _USUAL_PAUSE_SECONDS if error.retry_after is None else error.retry_after
        is_worth_waiting = pause <= _LONGEST_PAUSE_SECONDS and time.monotonic() + pause < deadline
        if error.is_permanent or isinstance(error, OutboundTimeout) or not is_worth_waiting:
            raise
    time.sleep(pause)
    return ask()
