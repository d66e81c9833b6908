import json
import os
from pathlib import Path
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management.base import BaseCommand, CommandError, CommandParser

from plumbing.http import OutboundError
from scenarios.models import Provider
from workbench.evaluation.case_files import BadCaseFile
from workbench.evaluation.runners import RUNNERS, summary_table

_MODEL_OPTIONS = {"replies": "model", "routing": "embedding_model"}  # Each is a field of a provider too.


class Command(BaseCommand):
    help = "Run the guards, under the default policy, the router, or the request classifier over a file of cases."
    requires_system_checks = []  # They would load the admin, which nothing here needs.

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("what", choices=list(RUNNERS))
        parser.add_argument("file", type=Path, help="JSON Lines, or for routing one JSON object.")
        parser.add_argument("--json", action="store_true", dest="as_json", help="Print only one JSON answer a line.")
        parser.add_argument("--model-url", help="An OpenAI-compatible base URL. Any key is read from OPENAI_API_KEY.")
        parser.add_argument("--model", help="Run the meaning check too, with this model at --model-url.")
        parser.add_argument("--embedding-model", help="Route by meaning too, with this model at --model-url.")

    def handle(self, *args: Any, what: str, file: Path, as_json: bool, **options: Any) -> None:
        provider = _provider(what, options)
        try:
            # All first, so that a bad case gives an error and no partial answers.
            results = list(RUNNERS[what](file, provider))
        except BadCaseFile as error:
            raise CommandError(str(error)) from None
        except OutboundError as error:
            raise CommandError(f"The embedding model failed: {error}") from None
        if not results:
            raise CommandError(f"{file} holds no cases.")
        if as_json:
            lines = [json.dumps(result.answer) for result in results]
        else:
            # A case with no label, or with the wrong answer, is worth a line of its own.
            lines = [result.description for result in results if not result.is_right] + summary_table(results)
        for line in lines:
            self.stdout.write(line)
        if unchecked := sum("unchecked" in result.answer for result in results):
            self.stderr.write(f"{unchecked} of {len(results)} cases are unchecked, since their request failed.")


def _provider(what: str, options: dict[str, Any]) -> Provider | None:
    url, own = options["model_url"], _MODEL_OPTIONS.get(what)
    for other, name in _MODEL_OPTIONS.items():
        if options[name] is not None and name != own:
            raise CommandError(f"--{name.replace('_', '-')} is only for {other}.")
    if url is None and options.get(own or "") is None:
        return None
    if own is None:
        raise CommandError("--model-url is only for replies and routing.")
    if not (url and options[own]):
        raise CommandError(f"Give both --model-url and --{own.replace('_', '-')}, or neither.")
    provider = Provider(base_url=url, api_key=os.environ.get("OPENAI_API_KEY", "").strip(), **{own: options[own]})
    try:
        Provider._meta.get_field("base_url").clean(url, provider)
    except ValidationError as error:
        raise CommandError(f"--model-url: {' '.join(error.messages)}") from None
    return provider
