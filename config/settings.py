"""Settings come from the environment or from `.env` in the working folder. docs/settings.md lists them."""

from pathlib import Path

import django_stubs_ext

from config.admin_theme import UNFOLD as UNFOLD
from config.database import database_settings
from config.environment import make_data_folder, rate, read_environment, redis_url, time_zone, whole_number
from config.mail import mail_settings
from config.operations.logs import logging_settings
from config.operations.secret_key import find_secret_keys
from config.security import SIGN_IN_SETTINGS, address_settings, proxy_count
from config.storage import file_types, storage_settings

django_stubs_ext.monkeypatch()

BASE_DIR = Path(__file__).resolve().parent.parent

env = read_environment()

DATA_DIR = make_data_folder(env)

DEBUG = env.bool("ROTEIRO_DEBUG", False)
SECRET_KEY, SECRET_KEY_FALLBACKS, SECRET_KEY_FILE = find_secret_keys(env, DATA_DIR / "secret_key")

# `serve` puts the address that it serves here when none is given.
PUBLIC_URL = env.str("ROTEIRO_PUBLIC_URL", "").rstrip("/")
globals().update(address_settings(env, PUBLIC_URL), **SIGN_IN_SETTINGS)

MAX_REQUEST_BYTES = whole_number(env, "ROTEIRO_MAX_REQUEST_BYTES", 1024 * 1024)
MAX_MESSAGE_CHARACTERS = whole_number(env, "ROTEIRO_MAX_MESSAGE_CHARACTERS", 20_000)
MAX_INSTRUCTION_CHARACTERS = whole_number(env, "ROTEIRO_MAX_INSTRUCTION_CHARACTERS", 100_000)
MAX_FILE_BYTES = whole_number(env, "ROTEIRO_MAX_FILE_BYTES", 25 * 1024 * 1024)
CHAT_ADDRESS_FILE_BYTES = whole_number(env, "ROTEIRO_CHAT_ADDRESS_FILE_BYTES", 50 * 1024 * 1024, least=0)
MAX_JSON_DEPTH = whole_number(env, "ROTEIRO_MAX_JSON_DEPTH", 64)
MAX_TOOL_RESULT_BYTES = whole_number(env, "ROTEIRO_MAX_TOOL_RESULT_BYTES", 256 * 1024)
# Admin forms are percent-encoded, which takes up to 12 bytes for a character.
DATA_UPLOAD_MAX_MEMORY_SIZE = max(4 * 1024 * 1024, MAX_REQUEST_BYTES + 12 * MAX_INSTRUCTION_CHARACTERS)
# For a route that takes a file. A photo may come larger than it is kept, and the form around it takes some room.
MAX_UPLOAD_BYTES = max(25 * 1024 * 1024, MAX_FILE_BYTES)
MAX_UPLOAD_REQUEST_BYTES = MAX_UPLOAD_BYTES + 256 * 1024

STORAGES = storage_settings(env, DATA_DIR)
INBOX_FILE_BYTES_PER_DAY = whole_number(env, "ROTEIRO_INBOX_FILE_BYTES_PER_DAY", 1024**3, least=0)
FILE_TYPES = file_types(env)

globals().update(mail_settings(env.str("EMAIL_URL", ""), env.str("ROTEIRO_EMAIL_FROM", "")))

SEARXNG_URL = env.str("ROTEIRO_SEARXNG_URL", "").rstrip("/")
REDIS_URL = redis_url(env)

WEB_THREADS = whole_number(env, "ROTEIRO_WEB_THREADS", 16)
# Each lane has its own threads, so that slow agents cannot starve deliveries and time-outs.
JOB_LANES = {
    "timers": 2,
    "alerts": 4,
    "imports": 2,
    "deliveries": whole_number(env, "ROTEIRO_DELIVERY_THREADS", 16),
    "agents": whole_number(env, "ROTEIRO_AGENT_THREADS", 256),
}

DATABASES = {"default": database_settings(env, DATA_DIR)}
DATABASE_CONNECTIONS = whole_number(env, "ROTEIRO_DB_CONNECTIONS", 20, least=2)  # The job runner keeps one.
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# Holds the web chat's rate limits, which the default 300 entries would forget on a busy site.
CACHES = {
    "default": {
        "BACKEND": "plumbing.shared_cache.SharedCache"
        if REDIS_URL
        else "django.core.cache.backends.locmem.LocMemCache",
        "LOCATION": REDIS_URL,
        "KEY_PREFIX": "roteiro",
        "OPTIONS": {"MAX_ENTRIES": 20_000},
    }
}

INSTALLED_APPS = [
    "config",
    "workbench",
    "connectors.webhook",
    "connectors.webchat",
    "connectors.whatsapp_cloud",
    "connectors.evolution",
    "connectors.chatwoot",
    "connectors.hermes",
    "connectors.captain",
    "connectors.mcp",
    "conversations",
    "scenarios",
    "guardrails",
    "plumbing",
    "unfold",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "taggit",
    "axes",
]

MIDDLEWARE = [
    "config.https.enforce_https",
    "django.middleware.security.SecurityMiddleware",
    "config.operations.probes.answer_probes",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "workbench.push.devices.follow_sign_ins",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "plumbing.request_limits.UploadLimitMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "workbench.accounts.middleware.SignInMiddleware",
    "axes.middleware.AxesMiddleware",
]

ROOT_URLCONF = "config.urls"
LOGIN_URL = "admin:login"
LOGIN_REDIRECT_URL = "admin:index"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [BASE_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            # Not in `templatetags` packages: importing Unfold loads all of those, and these import admin code.
            "libraries": {"roteiro_admin": "plumbing.admin.display", "workbench": "workbench.admin.template_tags"},
            "context_processors": [
                "django.template.context_processors.request",
                "django.template.context_processors.i18n",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    },
]

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("pt-br", "Português (Brasil)")]
LOCALE_PATHS = [BASE_DIR / "config" / "locale"]
TIME_ZONE = time_zone(env)
USE_TZ = True

# Static files are served from the packages that hold them, so an install needs no `collectstatic`.
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["conversations.api.key_auth.ApiKeyAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["conversations.api.key_auth.HasCredentials"],
    "DEFAULT_PARSER_CLASSES": ["plumbing.api.parser.BoundedJSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "plumbing.api.parser.AlwaysJSON",
    "DEFAULT_SCHEMA_CLASS": "conversations.api.schema.Schema",
    "EXCEPTION_HANDLER": "plumbing.api.exception_handler.handle_exception",
    "UNAUTHENTICATED_USER": None,
    "NUM_PROXIES": proxy_count(env),
    "DEFAULT_THROTTLE_RATES": {
        "chat_visitor": rate(env, "ROTEIRO_CHAT_VISITOR_RATE", "20/minute"),
        "chat_address": rate(env, "ROTEIRO_CHAT_ADDRESS_RATE", "300/hour"),
        "chat_files": rate(env, "ROTEIRO_CHAT_FILE_RATE", "60/hour"),
        "chat_reading": rate(env, "ROTEIRO_CHAT_READING_RATE", "1200/minute"),
    },
}

SPECTACULAR_SETTINGS = {
    "TITLE": "Roteiro API",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"deepLinking": True, "validatorUrl": None},
    "POSTPROCESSING_HOOKS": [],  # Choices stay inline, where readers look for them.
}

LOGGING = logging_settings(env)
