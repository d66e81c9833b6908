"""Authentication by bearer token, and what API keys may call. The caller is `request.auth`: there are no users."""

from typing import Any

from django.http import HttpRequest
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed, PermissionDenied
from rest_framework.permissions import SAFE_METHODS, BasePermission
from rest_framework.request import Request

from conversations.api_keys import find_api_key, inboxes_of_key
from plumbing.models import ApiKey
from plumbing.scopes import Scope, covers


class BearerAuthentication(BaseAuthentication):
    """Reads `Authorization: Bearer …` and leaves the meaning of the token to `identify`."""

    scheme_name: str  # The name and description of this scheme in the OpenAPI schema.
    description: str
    refusal: str

    def identify(self, token: str, route: dict[str, Any]) -> object | None:
        raise NotImplementedError

    def authenticate(self, request: Request) -> tuple[None, object] | None:
        if (token := _bearer_token(request)) is None:
            return None
        caller = self.identify(token, route_arguments(request))
        if caller is None:
            raise AuthenticationFailed(self.refusal)
        return None, caller

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class ApiKeyAuthentication(BearerAuthentication):
    scheme_name = "ApiKey"
    description = "A key from `roteiro apikey create NAME`. Each route names the scope that it needs."
    refusal = "This API key is unknown or revoked."

    def identify(self, token: str, route: dict[str, Any]) -> object | None:
        return find_api_key(token)


class HasCredentials(BasePermission):
    """An API key must also have the view's scope, and reach the route's inbox."""

    def has_permission(self, request: Request, view: object) -> bool:
        if isinstance(request.auth, ApiKey):
            check_scope(request.auth, scope_needed(view, request.method or ""))
            _check_reach(request.auth, view, route_arguments(request).get("inbox"))
        return request.auth is not None


def scope_needed(view: object, method: str) -> Scope:
    """A view declares `scope`, and `scope_to_read` if a GET needs less. One that forgets opens only to `all`."""
    scope = getattr(view, "scope", Scope.ALL)
    return getattr(view, "scope_to_read", scope) if method in SAFE_METHODS else scope


def check_installation_key(request: HttpRequest, scope: Scope) -> None:
    """For a plain Django view that concerns every inbox. Raises `AuthenticationFailed` or `PermissionDenied`."""
    token = _bearer_token(request)
    if (api_key := find_api_key(token) if token else None) is None:
        raise AuthenticationFailed
    check_scope(api_key, scope)
    _check_reach(api_key, view=None, slug=None)


def check_inbox(api_key: ApiKey, slug: str) -> None:
    """The refusal is the same whether or not such an inbox exists."""
    if (inboxes := inboxes_of_key(api_key)) is not None and not inboxes.filter(slug=slug).exists():
        raise PermissionDenied(f"This API key does not reach the inbox {slug!r}.", "inbox_not_allowed")


def route_arguments(request: Request) -> dict[str, Any]:
    return request.resolver_match.kwargs if request.resolver_match else {}


def _bearer_token(request: HttpRequest | Request) -> str | None:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else None


def check_scope(api_key: ApiKey, needed: Scope) -> None:
    if not covers(api_key.scopes, needed):
        message = f"This route needs the scope `{needed}`. This API key has: {', '.join(api_key.scopes)}."
        raise PermissionDenied(message, "missing_scope")


def _check_reach(api_key: ApiKey, view: object, slug: str | None) -> None:
    """A view with no inbox in its route sets `filters_by_inbox` if it keeps to the key's own."""
    if inboxes_of_key(api_key) is None or getattr(view, "filters_by_inbox", False):
        return
    if slug is None:
        message = "This API key is limited to some inboxes, and this route concerns them all."
        raise PermissionDenied(message, "inbox_not_allowed")
    check_inbox(api_key, slug)
