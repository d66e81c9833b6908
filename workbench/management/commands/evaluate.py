import json
import os
from pathlib import Path
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management.base import BaseCommand, CommandError, CommandParser

from plumbing.http import OutboundError
from scenarios.models import Provider
from workbench.evaluation.case_files import BadCaseFile
from workbench.evaluation.reports import RUNNERS, run_routing, table


class Command(BaseCommand):
    help = "Run the guards, under the default policy, the router, or the request classifier over a file of cases."
    requires_system_checks = []  # They would load the admin, which nothing here needs.

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("what", choices=list(RUNNERS))
        parser.add_argument("file", type=Path, help="JSON Lines, or for routing one JSON object.")
        parser.add_argument("--json", action="store_true", dest="as_json", help="Print only one JSON answer a line.")
        parser.add_argument("--model-url", help="An OpenAI-compatible base URL. Any key is read from OPENAI_API_KEY.")
        parser.add_argument("--embedding-model", help="Route by meaning too, with this model at --model-url.")

    def handle(self, *args: Any, what: str, file: Path, as_json: bool, **options: Any) -> None:
        provider = _provider(what, options["model_url"], options["embedding_model"])
        try:
            # All first, so that a bad case gives an error and no partial answers.
            outcomes = list(run_routing(file, provider) if provider else RUNNERS[what](file))
        except BadCaseFile as error:
            raise CommandError(str(error)) from None
        except OutboundError as error:
            raise CommandError(f"The embedding model failed: {error}") from None
        if not outcomes:
            raise CommandError(f"{file} holds no cases.")
        if as_json:
            lines = [json.dumps(outcome.answer) for outcome in outcomes]
        else:
            # A case with no label, or with the wrong answer, is worth a line of its own.
            lines = [outcome.description for outcome in outcomes if not outcome.is_right] + table(outcomes)
        for line in lines:
            self.stdout.write(line)


def _provider(what: str, url: str | None, model: str | None) -> Provider | None:
    if url is None and model is None:
        return None
    if what != "routing":
        raise CommandError("--model-url and --embedding-model are only for routing.")
    if not (url and model):
        raise CommandError("Give both --model-url and --embedding-model, or neither.")
    provider = Provider(base_url=url, embedding_model=model, api_key=os.environ.get("OPENAI_API_KEY", "").strip())
    try:
        Provider._meta.get_field("base_url").clean(url, provider)
    except ValidationError as error:
        raise CommandError(f"--model-url: {' '.join(error.messages)}") from None
    return provider
