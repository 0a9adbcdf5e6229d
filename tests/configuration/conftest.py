import pytest

from tests.configuration.support import SECRETS, apply, build_everything, export


@pytest.fixture
def folder(db, home, tmp_path, monkeypatch):
    monkeypatch.setenv("AD_PASSWORD", "directory-secret")
    return tmp_path / "set-up"


@pytest.fixture
def secrets_given(monkeypatch):
    for name, value in SECRETS.items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def in_step(folder):
    """An installation with everything, whose export is in `folder` and has been applied. Gives its editor."""
    eve = build_everything()
    export(folder)
    assert apply(folder) == "Nothing to change.\n"
    return eve
