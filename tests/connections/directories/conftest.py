import pytest

from tests.connections.directories.site import Site
from tests.servers import WritableSlapd


@pytest.fixture(scope="session")
def slapd():
    with WritableSlapd(rules=["moduleload refint", "overlay refint", "refint_attributes manager"]) as server:
        yield server


@pytest.fixture
def openldap(slapd):
    return Site(slapd)


@pytest.fixture
def domain(samba):
    return Site(samba)


@pytest.fixture(params=[pytest.param(name, marks=pytest.mark.slow) for name in ("openldap", "domain")])
def site(request):
    return request.getfixturevalue(request.param)
