"""The model provider that the environment names, for the demo and the guided set-up."""

import os

PROVIDER_VARIABLES = {"base_url": "OPENAI_BASE_URL", "api_key": "OPENAI_API_KEY", "model": "ROTEIRO_LLM_MODEL"}

_USUAL = {"base_url": "https://api.openai.com/v1", "model": "gpt-6-luna"}


def connection_in_environment() -> dict[str, str] | None:
    """A provider's fields, not yet validated. None if neither an address nor a key is set."""
    given = {field: os.environ.get(variable, "").strip() for field, variable in PROVIDER_VARIABLES.items()}
    if not given["base_url"] and not given["api_key"]:
        return None
    return {field: value or _USUAL.get(field, "") for field, value in given.items()}
