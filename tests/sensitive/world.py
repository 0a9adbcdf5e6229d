from collectorweb.sensitive.marks import mark, marks, set_right
from tests.security.world import MARK


def extend(world):
    """No line has this attribute. test_every_address.py marks one that they do have."""
    mark(f"unused {MARK}", MARK)
    world.sensitive = marks().latest("pk")
    set_right(world.owner, True)
