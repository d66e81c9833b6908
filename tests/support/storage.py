"""File storages for tests: a folder of the test's own, or a bucket on moto's S3 server."""

import shutil
import uuid
from contextlib import contextmanager
from types import SimpleNamespace

import environ
import pytest
from django.core.files.storage import storages

from config.storage import storage_settings


def settings_for(*, folder=None, url=""):
    env = environ.Env()
    env.ENVIRON = {"ROTEIRO_STORAGE_URL": url}
    return storage_settings(env, folder)


def stored_bytes():
    """What the storage holds, found without the database."""
    storage = storages["default"]
    folders = [name for name in storage.listdir("")[0] if name != "markers"]
    contents = []
    for path in (f"{folder}/{name}" for folder in folders for name in storage.listdir(folder)[1]):
        with storage.open(path) as file:
            contents.append(file.read())
    return sorted(contents)


@pytest.fixture
def folder(settings, tmp_path):
    settings.STORAGES = settings_for(folder=tmp_path)
    (tmp_path / "files").mkdir()
    return tmp_path / "files"


@contextmanager
def on_another_machine(settings, tmp_path):
    """With a data folder of its own."""
    (other := tmp_path / uuid.uuid4().hex).mkdir()
    before, settings.STORAGES = settings.STORAGES, settings_for(folder=other)
    yield other
    settings.STORAGES = before


def fill_the_disk(monkeypatch):
    """Half a gigabyte of a hundred is left: room for messages, and none for files."""
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(total=10**11, free=5 * 10**8))


@pytest.fixture
def bucket(settings):
    """Its address. The key is given, or boto3 would go looking for the machine's."""
    from moto.server import ThreadedMotoServer

    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    endpoint = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    url = f"s3://key:se%2Fcret@b{uuid.uuid4().hex}/clinic?region=us-east-1&endpoint={endpoint}"
    settings.STORAGES = settings_for(url=url)
    storages["default"].bucket.create()
    yield url
    server.stop()
