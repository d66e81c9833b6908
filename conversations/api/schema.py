"""What the OpenAPI schema says about errors and credentials."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import OpenApiResponse
from rest_framework import serializers

from conversations.api.key_auth import ApiKeyAuthentication, scope_needed


class ErrorDetailSerializer(serializers.Serializer):
    code = serializers.CharField()
    message = serializers.CharField()
    field = serializers.CharField(required=False, help_text="The field at fault, such as `sender.id`.")


class ErrorSerializer(serializers.Serializer):
    error = ErrorDetailSerializer()


class Schema(AutoSchema):
    def get_operation(self, *args: Any, **kwargs: Any) -> dict[str, Any] | None:
        operation = super().get_operation(*args, **kwargs)
        if operation is not None:
            refusal = OpenApiResponse(ErrorSerializer, "Refused. The message names the cause.")
            operation["responses"]["4XX"] = self._get_response_for_code(refusal, "4XX")
            if ApiKeyAuthentication in self.view.authentication_classes:
                needs = f"An API key needs the scope `{scope_needed(self.view, self.method)}`."
                operation["description"] = f"{operation.get('description', '')}\n\n{needs}".strip()
        return operation


class BearerScheme(OpenApiAuthenticationExtension):
    target_class = "conversations.api.key_auth.BearerAuthentication"
    match_subclasses = True

    def __init__(self, target: Any) -> None:
        super().__init__(target)
        self.name = target.scheme_name

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer", "description": self.target.description}
