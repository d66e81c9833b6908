"""Gives DRF's exceptions the API's error shape. Apart from `errors`, which DRF's views import through the parser."""

from typing import Any

from django.core.exceptions import ValidationError as DjangoValidationError
from django.http import Http404
from rest_framework import exceptions, serializers
from rest_framework.response import Response
from rest_framework.views import exception_handler

from plumbing.api.errors import describe_errors, error_body, flatten_errors


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, DjangoValidationError):
        error = exceptions.ValidationError(serializers.as_serializer_error(error))
    elif isinstance(error, Http404):
        error = exceptions.NotFound(*error.args)
    response = exception_handler(error, context)
    if response is not None and isinstance(error, exceptions.APIException):
        field, first = next(flatten_errors(error.detail))
        response.data = error_body(getattr(first, "code", None) or "invalid", describe_errors(error.detail), field)
    return response
