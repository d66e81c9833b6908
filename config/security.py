"""Django's settings for HTTPS and for signing in. docs/security.md gives the reasons."""

from datetime import timedelta
from typing import Any
from urllib.parse import urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured

from config.environment import whole_number

SIGN_IN_SETTINGS = {
    "AUTHENTICATION_BACKENDS": ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"],
    "AUTH_PASSWORD_VALIDATORS": [
        {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
        for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
    ],
    "AXES_FAILURE_LIMIT": 5,
    "AXES_COOLOFF_TIME": timedelta(minutes=15),
    "AXES_LOCKOUT_PARAMETERS": [["username", "ip_address"]],  # Together, so that nobody is locked out from elsewhere.
    "AXES_RESET_ON_SUCCESS": True,
    "AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT": False,
    "AXES_USERNAME_FORM_FIELD": "username",
    "AXES_USERNAME_CALLABLE": "workbench.accounts.lockout.lockout_username",
    "AXES_CLIENT_IP_CALLABLE": "plumbing.client_address.client_address",
    "AXES_LOCKOUT_CALLABLE": "workbench.accounts.lockout.axes_lockout_page",
    # django-axes stores the other fields of a refused form. `next` may hold a search for a name.
    "AXES_SENSITIVE_PARAMETERS": [
        *("username", "csrfmiddlewaretoken", "next", "code"),
        *("old_password", "new_password1", "new_password2"),
    ],
    "AXES_DISABLE_ACCESS_LOG": True,
    "AXES_ENABLE_ADMIN": False,
    "AXES_VERBOSE": False,
}


def proxy_count(env: environ.Env) -> int:
    return whole_number(env, "ROTEIRO_PROXIES", 0, least=0)


def address_settings(env: environ.Env, public_url: str) -> dict[str, Any]:
    try:
        public = urlsplit(public_url)
    except ValueError:
        raise ImproperlyConfigured("ROTEIRO_PUBLIC_URL must look like https://bot.example.com.") from None
    hosts = ["localhost", "127.0.0.1", "[::1]", *env.list("ROTEIRO_ALLOWED_HOSTS", default=[])]
    found: dict[str, Any] = {"ALLOWED_HOSTS": hosts}
    if public_url:
        hosts.append(f"[{public.hostname}]" if public.netloc.startswith("[") else public.hostname or "")
        found["CSRF_TRUSTED_ORIGINS"] = [f"{public.scheme}://{public.netloc}"]
    if proxy_count(env):
        found["SECURE_PROXY_SSL_HEADER"] = ("HTTP_X_FORWARDED_PROTO", "https")
    if public.scheme == "https":
        found |= {
            "SESSION_COOKIE_SECURE": True,
            "CSRF_COOKIE_SECURE": True,
            "SECURE_HSTS_SECONDS": whole_number(env, "ROTEIRO_HSTS_SECONDS", 365 * 24 * 60 * 60, least=0),
            "SECURE_HSTS_INCLUDE_SUBDOMAINS": True,
            "SILENCED_SYSTEM_CHECKS": [
                "security.W008",  # `config.https` redirects. Django would loop behind a proxy that is not declared.
                "security.W021",  # Preloading binds a whole domain for months, so it is for its owner to ask.
            ],
        }
    return found
