import pytest
from django.apps import apps

from tests.findings.support import Clock


@pytest.fixture
def clock(db, home, monkeypatch, settings):
    """Loads do not go stale unless a test says so."""
    clock = Clock()
    monkeypatch.setattr("django.utils.timezone.now", clock)
    for model in apps.get_models():
        for field in model._meta.fields:
            if getattr(field.default, "__module__", "") == "django.utils.timezone":
                monkeypatch.setitem(vars(field), "_get_default", clock)
    settings.STALE_AFTER_DAYS, settings.TIME_ZONE = 10_000, "UTC"
    return clock
