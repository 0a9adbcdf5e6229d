from cases.declaration import Case
from cases.saving import save_case
from tests.security.world import MARK


def extend(world):
    night = {"inputs": {MARK: {"rows": [{MARK: MARK}]}}, "expect": {"events": []}}
    case = Case(name=MARK, description=MARK, off=True, nights=[night])
    world.case = save_case(world.line, case, world.owner)
