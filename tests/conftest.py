import gc

import pytest
from django.contrib.auth.management import create_permissions
from django.contrib.contenttypes.management import create_contenttypes
from django.db import connection
from django.db.models.signals import post_migrate
from django.test import Client
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings
from hypothesis.internal.conjecture import providers
from rest_framework.test import APIClient

from collectorweb.models import Token
from collectorweb.roles import Role, set_roles
from collectorweb.sensitive import remembering
from lines.editor.sandbox import stop_idle
from tests import long_tests
from tests.samba import Samba
from tests.security.world import build
from tests.servers import MariaDB, PostgreSQL

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
hypothesis_settings.load_profile("seeded")
# Hypothesis also draws the constants of our imported modules, so a test's examples would depend on what ran before it.
providers._get_local_constants = lambda: providers._local_constants


OTHER_PROCESSES = set(
    "browser installation live_server mariadb minio openid postgresql samba sandbox scim slapd source sshd".split()
)
"""The fixtures that start a server, a browser or the product itself."""


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    long = long_tests.listed()
    for item in items:
        if item.nodeid.partition("[")[0] in long:
            item.add_marker(pytest.mark.long)
        if OTHER_PROCESSES.intersection(item.fixturenames):
            item.add_marker(pytest.mark.slow)


def pytest_collection_finish():
    """The modules and the tests stay to the end, so the garbage collector need not go through them again and again."""
    gc.collect()
    gc.freeze()
    gc.set_threshold(*gc.get_threshold()[:2], 100)


@pytest.fixture(scope="session")
def django_db_setup(django_db_setup):
    """Django would store its permissions and content types anew after each test that commits. Roles use neither."""
    assert post_migrate.disconnect(dispatch_uid=f"{create_permissions.__module__}.create_permissions")
    assert post_migrate.disconnect(create_contenttypes)


@pytest.fixture(autouse=True)
def no_request_outlasts_its_test():
    """The test client does not end one whose download was never read."""
    yield
    remembering._forget()


@pytest.fixture(autouse=True)
def no_progress_inside_a_transaction(request, monkeypatch):
    """A test's own transaction would keep a run's progress thread waiting until SQLite gives up."""
    marker = request.node.get_closest_marker("django_db")
    commits = "transactional_db" in request.fixturenames or (marker and marker.kwargs.get("transaction"))
    if (marker or "db" in request.fixturenames) and not (commits or "live_server" in request.fixturenames):
        monkeypatch.setattr("lines.runs.progress._EVERY_SECONDS", 3600)


@pytest.fixture(scope="module")
def postgresql():
    with PostgreSQL() as server:
        yield server


@pytest.fixture(scope="session")
def mariadb():
    with MariaDB() as server:
        yield server


@pytest.fixture(scope="session")
def samba():
    """Tests share it, so each keeps to a `new_unit` and to names of its own."""
    with Samba() as server:
        yield server


@pytest.fixture
def home(settings, tmp_path):
    """An empty data folder."""
    settings.COLLECTOR_HOME = tmp_path / "home"
    settings.COLLECTOR_HOME.mkdir()
    return settings.COLLECTOR_HOME


@pytest.fixture
def signed_in(db, home, django_user_model):
    """Gives a client that is signed in with some roles. The user is named after them, and is its `user`."""

    def client_with(*roles, name=None):
        client = Client()
        client.user, _ = django_user_model.objects.get_or_create(username=name or "-".join(roles) or "nobody")
        set_roles(client.user, *map(Role, roles))
        client.force_login(client.user)
        return client

    return client_with


@pytest.fixture
def sandbox(transactional_db, home, monkeypatch):
    """For tests whose requests reach the editor's sandbox, which is another process."""
    monkeypatch.setenv("DATABASE_URL", f"sqlite:///{connection.settings_dict['NAME']}")
    yield
    stop_idle()


@pytest.fixture
def world(sandbox):
    return build()


@pytest.fixture
def api(sandbox, signed_in):
    """Gives a client that sends the token of someone with a role."""

    def client_with(*roles, **options):
        client = APIClient(enforce_csrf_checks=True)
        client.default_format = "json"
        client.user = signed_in(*roles).user
        client.credentials(HTTP_AUTHORIZATION=f"Bearer {Token.issue(client.user, 'test', **options)}")
        return client

    return client_with
