"""Whatever happens on the way, every wish ends up applied, once, and nothing is sent that nobody let through."""

import random
from contextlib import suppress

import pytest

from collectorweb.errors import Refused
from plans import review
from plans.inbox import needing_a_person
from plans.models import Plan
from tests.plans.core.memory import Killed
from tests.plans.core.support import approve, configure, fresh, make_line, night, rows, run_line, work

NAMES = ["ada", "bob", "cy"]


@pytest.mark.parametrize("does", ["set", "request"])
@pytest.mark.parametrize("whole", [False, True])
def test_random_nights(system, whole, does):
    chance = random.Random(f"{whole} {does} 0")
    line, wanted, left_out, calm = make_line(whole, does), dict.fromkeys(NAMES, "first"), set(), False
    sent = system.writes if does == "set" else system.tickets
    system.batch_size = 2 if does == "set" else 1

    def crash_now_and_then(operation):
        if not calm and chance.random() < 0.15:
            raise Killed

    def check_then_crash(operation):
        name, title = operation.after.get("id", [operation.entry])[0], operation.after["title"][0]
        assert (name, title) not in left_out
        crash_now_and_then(operation)

    system.before_write, system.after_write = check_then_crash, crash_now_and_then
    for number in range(12):
        # No title comes twice, so one that is sent twice is a fault.
        wanted |= {name: f"title{number}" for name in NAMES if chance.random() < 0.3}
        system.refusing = {name for name in NAMES if chance.random() < 0.15}
        configure(unattended_operations=[does] * chance.randrange(2), most_unattended=2)
        with suppress(Killed):
            run_line(line, wanted)
        for _ in range(2):
            plan = Plan.objects.get(is_current=True)
            with suppress(Killed, Refused):
                _act(chance, plan, left_out, wanted)
        assert len(sent) == len(set(sent))
        if unapplied := [name for name in NAMES if (name, wanted[name]) not in sent]:
            assert fresh(plan).is_active or plan in needing_a_person()
            assert set(unapplied) <= {name for name, row in rows(plan).items() if row["status"] != "done"}
    assert not Plan.objects.filter(error__contains="fault of its own")

    calm, system.refusing = True, set()
    configure(unattended_operations=[])
    work(plan, at_once=True)
    last = night(line, **wanted)
    left_out.clear()
    if unsent := [row["position"] for name, row in rows(last).items() if (name, wanted[name]) not in sent]:
        review.take_in(last, unsent, None)
        approve(last)
    assert (dict(sent), len(sent)) == (wanted, len(set(sent)))


def _act(chance, plan, left_out, wanted):
    match chance.choice(["approve", "approve", "approve only", "work", "leave out", "reject", "stop", "try again"]):
        case "approve":
            approve(plan)
        case "approve only":
            review.approve(plan, None, plan.version)
        case "work":
            work(plan, at_once=True)
        case "leave out" if plan.operations:
            name, row = chance.choice(list(rows(plan).items()))
            if review.leave_out(plan, [row["position"]], "Not now", None):
                left_out.add((name, wanted[name]))
        case "reject":
            review.reject(plan, None, "No")
        case "stop":
            review.stop(plan, None)
        case "try again":
            review.try_again(plan, None)
