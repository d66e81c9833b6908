"""The services that staff can pick by name, and reading a provider's list of models."""

import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from plumbing import http
from plumbing.json_input import read_json_or_raw
from scenarios.http_calls.headers import Scrubber, parse_headers
from scenarios.llm.completion import as_object, as_objects
from scenarios.models import Provider

_LISTING_SECONDS = 10
_LARGEST_LIST = 8 * 1024 * 1024
# Most lists do not say what a model is for, so its name has to.
_NOT_FOR_CHAT = re.compile(
    r"embed|rerank|moderation|guard|whisper|transcribe|dall-e|davinci|babbage|turbo-instruct|computer-use"
    r"|deep-research|robotics|orpheus|minilm"
    r"|(?<![a-z])(?:tts|audio|realtime|live|image|imagen|sora|veo|lyria|ocr|aqa|bge|search|codex)(?![a-z])"
)
_SNAPSHOT_DATE = re.compile(r"-\d{4}-?\d\d-?\d\d$")


@dataclass(frozen=True)
class KnownProvider:
    key: str
    title: str
    base_url: str
    keys_url: str = ""  # Where to get a key. Empty if it runs on one's own computer, at any address and with no key.
    key_prefix: str = ""  # Only if no other service's keys start with it.


KNOWN_PROVIDERS = (
    KnownProvider("openai", "OpenAI", "https://api.openai.com/v1", "https://platform.openai.com/api-keys", "sk-proj-"),
    KnownProvider(
        "anthropic", "Anthropic", "https://api.anthropic.com/v1", "https://platform.claude.com/settings/keys", "sk-ant-"
    ),
    KnownProvider(
        "gemini",
        "Google Gemini",
        "https://generativelanguage.googleapis.com/v1beta/openai",
        "https://aistudio.google.com/apikey",
        "AIza",
    ),
    KnownProvider("openrouter", "OpenRouter", "https://openrouter.ai/api/v1", "https://openrouter.ai/keys", "sk-or-"),
    KnownProvider("groq", "Groq", "https://api.groq.com/openai/v1", "https://console.groq.com/keys", "gsk_"),
    KnownProvider("mistral", "Mistral", "https://api.mistral.ai/v1", "https://console.mistral.ai/api-keys"),
    KnownProvider("deepseek", "DeepSeek", "https://api.deepseek.com", "https://platform.deepseek.com/api_keys"),
    KnownProvider(
        "maritaca", "Maritaca", "https://chat.maritaca.ai/api", "https://plataforma.maritaca.ai/chaves-de-api"
    ),
    KnownProvider("ollama", "Ollama", "http://localhost:11434/v1"),
)


def find_known_provider(base_url: str) -> KnownProvider | None:
    return next((known for known in KNOWN_PROVIDERS if known.base_url == base_url.rstrip("/")), None)


def find_key_issuer(api_key: str) -> KnownProvider | None:
    return next((known for known in KNOWN_PROVIDERS if known.key_prefix and api_key.startswith(known.key_prefix)), None)


def list_models(base_url: str, api_key: str, *, secret_headers: str = "") -> list[str]:
    """The names of the models that can chat, in alphabetical order. Raises `OutboundError`."""
    listed = fetch_models(Provider(base_url=base_url, api_key=api_key, secret_headers=secret_headers))
    names = {name.removeprefix("models/") for name, model in listed.items() if _can_chat(name, model)}
    undated = [name for name in names if not _SNAPSHOT_DATE.search(name) or _SNAPSHOT_DATE.sub("", name) not in names]
    return sorted(undated, key=str.casefold)


def fetch_models(provider: Provider) -> dict[str, dict[str, Any]]:
    """Every listed model, by name. Empty if the answer is no list. Raises `OutboundError`."""
    address, secret_headers = urlsplit(provider.base_url), parse_headers(provider.secret_headers)
    address = address._replace(path=address.path.rstrip("/") + "/models", fragment="")
    headers = {"Authorization": f"Bearer {provider.api_key}"} if provider.api_key else {}
    if (known := find_known_provider(provider.base_url)) and known.key == "anthropic":
        # Its list is outside its OpenAI-compatible API, and comes 20 at a time by default.
        headers = {"X-Api-Key": provider.api_key, "Anthropic-Version": "2023-06-01"}
        address = address._replace(query="limit=1000")
    response = http.request(
        "GET",
        address.geturl(),
        headers=headers | {name.title(): value for name, value in secret_headers.items()},
        secret=Scrubber([provider.api_key, *secret_headers.values()]),
        timeout=_LISTING_SECONDS,
        max_bytes=_LARGEST_LIST,
    )
    body = read_json_or_raw(response.body)
    models = as_objects(body.get("data") if isinstance(body, dict) else body)
    return {model["id"][:200]: model for model in models if isinstance(model.get("id"), str)}


def _can_chat(name: str, model: dict[str, Any]) -> bool:
    """Mistral lists `capabilities`, Groq `active`, and OpenRouter what a model gives out and takes."""
    parameters = model.get("supported_parameters")
    return not (
        _NOT_FOR_CHAT.search(name.lower())
        or as_object(model.get("capabilities")).get("completion_chat") is False
        or model.get("active") is False
        or as_object(model.get("architecture")).get("output_modalities", ["text"]) != ["text"]
        or (isinstance(parameters, list) and "tools" not in parameters)
    )
