import pytest
from cryptography.fernet import Fernet
from django.apps import apps
from django.contrib.auth.models import User
from django.db.models import QuerySet

from tests.configuration.support import SECRETS, apply, build_everything, every_row, export, put

MASTER_KEY = Fernet.generate_key().decode()


@pytest.fixture
def folder(db, home, tmp_path, monkeypatch):
    monkeypatch.setenv("AD_PASSWORD", "directory-secret")
    monkeypatch.setenv("COLLECTOR_MASTER_KEY", MASTER_KEY)
    return tmp_path / "set-up"


@pytest.fixture
def secrets_given(monkeypatch):
    for name, value in SECRETS.items():
        monkeypatch.setenv(name, value)


@pytest.fixture(scope="session")
def first_built():
    """The rows and files of the first `in_step`, which are quicker to copy than to make again."""
    return {}


@pytest.fixture
def in_step(folder, first_built):
    """An installation with everything, whose export is in `folder` and has been applied. Gives its editor."""
    if first_built:
        for label, rows in first_built["rows"].items():
            model = apps.get_model(label)
            QuerySet(model).bulk_create((model(**row) for row in rows), ignore_conflicts=True)
        for place, content in first_built["files"].items():
            put(folder, place, content.decode())
    else:
        build_everything()
        files = export(folder)
        assert apply(folder) == "Nothing to change.\n"
        first_built.update(files=files, rows={label: rows for label, rows in every_row().items() if rows})
    return User.objects.get(username="eve")
