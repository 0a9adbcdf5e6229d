import pytest

from connections.packages import PACKAGES
from lines.components import REGISTRY
from tests.plans.core import memory
from tests.plans.core.support import configure


@pytest.fixture
def system(db, home, monkeypatch):
    """What the connection "dir" leads to. Ada, Bob and Cy are in it, as clerks."""
    monkeypatch.setitem(PACKAGES._paths, "memory", f"{memory.__name__}:MemoryPackage")
    monkeypatch.setitem(REGISTRY._paths, "memory_target", f"{memory.__name__}:MemoryTarget")
    monkeypatch.setattr(memory, "SYSTEMS", {"one": memory.System(), "two": memory.System()})
    memory.SYSTEMS["one"].titles = dict.fromkeys(["ada", "bob", "cy"], "clerk")
    configure()
    return memory.SYSTEMS["one"]
