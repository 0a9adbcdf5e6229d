"""Whatever a line wishes, what is planned without a problem works, and can be undone."""

import random
from dataclasses import replace

import pytest

from tests.connections.directories.site import Site, ldif, wish

NAMES = "abcd"


def random_tree(site, chance):
    units, people = [site.people], []
    for _ in range(5):
        units.append(f"ou={chance.choice(NAMES)},{chance.choice(units)}")
        people.append(f"cn={chance.choice(NAMES)},{chance.choice(units)}")
    units, people = list(dict.fromkeys(units)), list(dict.fromkeys(people))
    team = f"cn=team,{site.groups}"
    site.server.change(
        "".join(ldif(dn, objectClass="organizationalUnit") for dn in units[1:])
        + "".join(ldif(dn, objectClass=site.person_class, sn="x") for dn in people)
        + ldif(team, objectClass=site.group_class, member=people[0])
    )
    return units, people, team


def random_wishes(site, chance):
    units, people, team = random_tree(site, chance)
    guids = {dn: values[site.id_attribute.lower()][0] for dn, values in site.state().items()}

    def some(dns):
        return guids[chance.choice(dns).lower()]

    def parent():
        return chance.choice(["", f"ou={chance.choice(NAMES)},"]) + chance.choice(units)

    def place(kind):
        return f"{kind}={chance.choice(NAMES)},{parent()}"

    makers = [
        lambda: wish("create", place("ou"), objectClass="organizationalUnit"),
        lambda: wish("create", place("cn"), objectClass=site.person_class, sn="new"),
        lambda: wish("move", some(units), rdn=f"ou={chance.choice(NAMES)}"),
        lambda: wish("move", some(units + people), parent=parent()),
        lambda: wish("move", some(people), rdn=f"cn={chance.choice(NAMES)}"),
        lambda: wish("set", some(people), title=chance.choice(NAMES)),
        lambda: wish("disable", some(people)),
        lambda: wish("add_member", team, some(people)),
        lambda: wish("remove_member", team, some(people)),
    ]
    return [chance.choice(makers)() for _ in range(10)]


def without_problems(operations):
    positions = {old: new for new, old in enumerate(at for at, each in enumerate(operations) if not each.problem)}
    return [replace(operations[at], needs=[positions[need] for need in operations[at].needs]) for at in positions]


@pytest.mark.parametrize("seed", [*range(5), 65, 83, 84])
def test_random_wishes(slapd, seed):
    site = Site(slapd)
    wishes = random_wishes(site, random.Random(seed))
    first, operations = site.state(), without_problems(site.plan(*wishes))
    outcomes = site.apply(operations)
    assert [(each.result, each.words) for each in outcomes if each.result != "done"] == []
    site.undo(list(zip(operations, outcomes, strict=True)))
    assert site.state() == first
