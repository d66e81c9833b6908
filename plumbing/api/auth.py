"""Who may call the API. A caller is whatever `request.auth` holds; there are no users here."""

from typing import Any

from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.permissions import BasePermission
from rest_framework.request import Request

from plumbing.api_keys import find_api_key


class BearerAuthentication(BaseAuthentication):
    """Reads `Authorization: Bearer …` and leaves the meaning of the token to `identify`."""

    scheme_name: str  # The name and description of this scheme in the OpenAPI schema.
    description: str
    refusal: str

    def identify(self, token: str, route: dict[str, Any]) -> object | None:
        raise NotImplementedError

    def authenticate(self, request: Request) -> tuple[None, object] | None:
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            return None
        caller = self.identify(token.strip(), route_arguments(request))
        if caller is None:
            raise AuthenticationFailed(self.refusal)
        return None, caller

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class ApiKeyAuthentication(BearerAuthentication):
    scheme_name = "ApiKey"
    description = "A key from `roteiro apikey create NAME`."
    refusal = "This API key is unknown or revoked."

    def identify(self, token: str, route: dict[str, Any]) -> object | None:
        return find_api_key(token)


class HasCredentials(BasePermission):
    def has_permission(self, request: Request, view: object) -> bool:
        return request.auth is not None


def route_arguments(request: Request) -> dict[str, Any]:
    return request.resolver_match.kwargs if request.resolver_match else {}
