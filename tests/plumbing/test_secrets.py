import io

import pytest
from django.core.exceptions import ImproperlyConfigured, ValidationError
from django.core.management import call_command
from django.db import connection

from config.operations.secret_key import read_or_create_keys
from conversations.models import Inbox
from plumbing.fields import validate_http_url
from plumbing.models import ApiKey
from plumbing.signatures import new_secret, validate_secret


def test_a_secret_is_encrypted_at_rest_and_left_out_of_dumpdata(hotel):
    with connection.cursor() as cursor:
        cursor.execute("SELECT secret FROM conversations_inbox")
        (stored,) = cursor.fetchone()
    dump = io.StringIO()
    call_command("dumpdata", "conversations", stdout=dump)
    assert Inbox.objects.get().secret == hotel.inbox.secret
    assert hotel.inbox.secret.removeprefix("whsec_") not in stored + dump.getvalue()


def test_a_changed_secret_key_is_named_as_the_cause(hotel, settings):
    old_key, settings.SECRET_KEY = settings.SECRET_KEY, "another key"
    with pytest.raises(ImproperlyConfigured, match="secret key"):
        Inbox.objects.get()
    settings.SECRET_KEY_FALLBACKS = [old_key]
    assert Inbox.objects.get().secret == hotel.inbox.secret


def test_the_secret_key_is_made_once_and_for_its_owner_alone(tmp_path):
    path = tmp_path / "secret_key"
    assert read_or_create_keys(path) == read_or_create_keys(path)
    assert (path.stat().st_mode & 0o077, list(tmp_path.iterdir())) == (0, [path])


def test_an_api_key_is_printed_last_and_stored_as_a_digest(db):
    printed = io.StringIO()
    call_command("apikey", "create", "crm", stdout=printed)
    key = printed.getvalue().splitlines()[-1]
    assert key.startswith(ApiKey.objects.get().prefix)
    assert key not in str(ApiKey.objects.values().get())


@pytest.mark.parametrize("secret", ["hunter2", "whsec_", "whsec_c2hvcnQ=", "not base64 but quite long all the same"])
def test_a_weak_or_ambiguous_signing_secret_is_refused(secret):
    validate_secret(new_secret())
    with pytest.raises(ValidationError):
        validate_secret(secret)


@pytest.mark.parametrize(
    "url", ["example.com", "ftp://example.com", "http://", "http://a:b@example.com", "http://a b", "http://a:port"]
)
def test_a_url_is_http_and_holds_no_password(url):
    validate_http_url("http://agent:9000/turn")
    with pytest.raises(ValidationError):
        validate_http_url(url)
