import shutil

import pytest
from django.db import transaction
from django.test import override_settings

from tests.findings.conftest import clock  # noqa: F401
from tests.ledger.support import march
from tests.notifications.conftest import mailbox  # noqa: F401
from tests.reviews.firm import Firm


@pytest.fixture(scope="module")
def loaded_home(django_db_setup, django_db_blocker, tmp_path_factory):
    """The firm is loaded once for a module, in a transaction around those of its tests."""
    folder = tmp_path_factory.mktemp("firm")
    with django_db_blocker.unblock(), transaction.atomic():
        with override_settings(COLLECTOR_HOME=folder), pytest.MonkeyPatch.context() as patch:
            patch.setattr("lines.runs.progress._EVERY_SECONDS", 3600)
            Firm().load(at=march(1, 1))
        yield folder
        transaction.set_rollback(True)


@pytest.fixture
def firm(loaded_home, clock, home):  # noqa: F811
    """Not for a module that has a test with real transactions."""
    shutil.copytree(loaded_home, home, dirs_exist_ok=True)
    return Firm()
