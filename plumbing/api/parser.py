"""Request bodies: JSON within the size limits."""

from collections.abc import Iterable, Mapping
from typing import IO, Any

from django.http import HttpRequest
from rest_framework.exceptions import ParseError
from rest_framework.negotiation import BaseContentNegotiation
from rest_framework.parsers import BaseParser
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request

from plumbing.api.errors import TooLarge
from plumbing.json_input import BadJSON, read_json
from plumbing.request_limits import is_too_large, request_limit


def read_body(request: HttpRequest) -> bytes:
    if is_too_large(request):
        raise TooLarge(f"The request is over the limit of {request_limit(request)} bytes.")
    return request.body


class BoundedJSONParser(BaseParser):
    media_type = "application/json"

    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        assert parser_context is not None
        try:
            value = read_json(read_body(parser_context["request"]))
        except BadJSON as error:
            raise ParseError(str(error), code="bad_json") from None
        if not isinstance(value, dict):
            raise ParseError("The body must be a JSON object.", code="bad_json")
        return value


class AlwaysJSON(BaseContentNegotiation):
    """The API speaks JSON unless a view also takes a form, so a forgotten Content-Type or Accept is no error."""

    def select_parser(self, request: Request, parsers: Iterable[BaseParser]) -> BaseParser:
        first, *others = parsers
        return next((parser for parser in others if request.content_type.startswith(parser.media_type)), first)

    def select_renderer(
        self, request: Request, renderers: Iterable[BaseRenderer], format_suffix: str | None = None
    ) -> tuple[BaseRenderer, str]:
        renderer = next(iter(renderers))
        return renderer, renderer.media_type
