"""Applying a plan to OpenLDAP, against ldapmodify with the same changes.

    python -m benchmarks.plans [--operations 10000] [--no-sync]

Servers on loopback, with TLS, start with the same entries, and must end with the same. They wait for the disk after
each write, as slapd does by default, unless `--no-sync` is given. A disk's speed varies, so ldapmodify runs before and
after the plan, and the mean counts. The plan's figure is the whole `approve_plan` process: its start, the checks, the
writes, reading back and storing the outcomes. Planning is shown apart.
"""

import argparse
import json
import os
import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks.processes import product, run_line
from tests.servers import WritableSlapd

BASE = WritableSlapd.BASE
GROUPS = 100
KINDS = 6 * ["set"] + 4 * ["disable"] + 4 * ["add_member"] + 4 * ["create"] + ["move", "delete"]
XML = '<Connection Identifier="Dir" DisplayName_L1="Dir" Connector="Made-up" Package="Usercube.LDAP"/>'
TURN_ON = """
from connections.models import Connection
connection = Connection.find("Dir")
connection.settings["allow_changes"] = True
connection.save()
"""
ACTIONS = {
    "set": {"action": "set", "values": {"title": "Teller"}},
    "disable": {"action": "disable"},
    "add_member": {"action": "join_groups", "groups": [f"cn={{dataset.team}},ou=groups,{BASE}"]},
    "create": {"action": "create", "classes": ["inetOrgPerson"], "values": {"cn": "New", "sn": "New"}},
    "move": {"action": "move", "under": f"ou=leavers,{BASE}"},
    "delete": {"action": "delete"},
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--operations", type=int, default=10_000)
    parser.add_argument("--no-sync", action="store_true", help="the servers do not wait for the disk")
    options = parser.parse_args()
    kinds = [KINDS[number % len(KINDS)] for number in range(options.operations)]
    entries, durable = first_entries(kinds), not options.no_sync
    changes = "".join(change_record(kind, number) for number, kind in enumerate(kinds))
    with tempfile.TemporaryDirectory() as name, WritableSlapd(entries, durable=durable) as server:
        folder = Path(name)
        prepare(folder, server, kinds)
        planning = run_line(folder)
        before, server_before, expected = with_ldapmodify(entries, changes, durable)
        server_at_start = processor_seconds(server)
        applying = product(folder, "approve_plan", planning.summary["plans"][0]["plan"])
        server_applying = processor_seconds(server) - server_at_start
        after, server_after, _ = with_ldapmodify(entries, changes, durable)
        if content(server) != expected:
            raise SystemExit("The plan and ldapmodify have left different entries.")
    reference = (before + after) / 2
    print(", ".join(f"{count:,} {kind}" for kind, count in Counter(kinds).items()))
    print(f"planning   {planning.seconds:6.1f} s  {planning.megabytes:5,.0f} MB")
    print(f"ldapmodify {reference:6.1f} s  ({before:.1f} before, {after:.1f} after)")
    print(
        f"applying   {applying.seconds:6.1f} s  {applying.megabytes:5,.0f} MB  CPU {applying.processor_seconds:.1f} s"
    )
    print(f"server CPU {server_applying:6.1f} s  ({(server_before + server_after) / 2:.1f} for ldapmodify)")
    print(f"ratio      {applying.seconds / reference:6.2f}")


def with_ldapmodify(entries: str, changes: str, durable: bool) -> tuple[float, float, list[list[str]]]:
    """The time that it takes, the server's CPU time, and the entries that it leaves."""
    with WritableSlapd(entries, durable=durable) as server:
        start = time.perf_counter()
        server.tool("ldapmodify", given=changes)
        return time.perf_counter() - start, processor_seconds(server), content(server)


def processor_seconds(server: WritableSlapd) -> float:
    """Since it started, as Linux counts them."""
    fields = Path(f"/proc/{server.process.pid}/stat").read_text().split()
    user_ticks, system_ticks = int(fields[13]), int(fields[14])
    return (user_ticks + system_ticks) / os.sysconf("SC_CLK_TCK")


def person(number: int) -> str:
    return f"uid=u{number},ou=people,{BASE}"


def team(number: int) -> str:
    return f"g{number // len(KINDS) % GROUPS}"


def first_entries(kinds: list[str]) -> str:
    units = [
        f"dn: ou={name},{BASE}\nobjectClass: organizationalUnit\nou: {name}" for name in ("people", "groups", "leavers")
    ]
    groups = [
        f"dn: cn=g{number},ou=groups,{BASE}\nobjectClass: groupOfNames\ncn: g{number}\nmember: {person(0)}"
        for number in range(GROUPS)
    ]
    people = [
        f"dn: {person(number)}\nobjectClass: inetOrgPerson\nuid: u{number}\ncn: User {number}\nsn: User\ntitle: Clerk"
        for number, kind in enumerate(kinds)
        if kind != "create"
    ]
    return "\n\n".join(units + groups + people) + "\n"


def change_record(kind: str, number: int) -> str:
    dn = f"cn={team(number)},ou=groups,{BASE}" if kind == "add_member" else person(number)
    body = {
        "set": "modify\nreplace: title\ntitle: Teller",
        "disable": "modify\nreplace: pwdAccountLockedTime\npwdAccountLockedTime: 000001010000Z",
        "add_member": f"modify\nadd: member\nmember: {person(number)}",
        "create": f"add\nobjectClass: inetOrgPerson\nuid: u{number}\ncn: New\nsn: New",
        "move": f"modrdn\nnewrdn: uid=u{number}\ndeleteoldrdn: 1\nnewsuperior: ou=leavers,{BASE}",
        "delete": "delete",
    }[kind]
    return f"dn: {dn}\nchangetype: {body}\n\n"


def prepare(folder: Path, server: WritableSlapd, kinds: list[str]) -> None:
    settings = server.settings(
        allowed_subtrees=[BASE],
        allowed_operations=list(ACTIONS),
        allowed_attributes=["title", "cn", "sn"],
        most_operations=len(kinds),
    )
    (folder / "c.xml").write_text(XML)
    (folder / "c.json").write_text(json.dumps({"Connections": {"Dir": {"Collectorweb": settings}}}))
    product(folder, "import_connections", "c.xml", "--settings", "c.json")
    product(folder, "shell", "-c", TURN_ON)
    rows = "".join(f"u{number},{kind},{team(number)}\n" for number, kind in enumerate(kinds))
    (folder / "in.csv").write_text(f"uid,kind,team\n{rows}")
    target = {
        "id": "out",
        "type": "ldap_target",
        "connection": "Dir",
        "entry": f"uid={{dataset.uid}},ou=people,{BASE}",
        "actions": [action | {"when": f'dataset.kind.get() === "{kind}"'} for kind, action in ACTIONS.items()],
    }
    components = [{"id": "in", "type": "csv_source", "path": "in.csv"}, target]
    line = {
        "format": 1,
        "id": "plan",
        "start": "in",
        "components": components,
        "transitions": [{"from": "in", "to": "out"}],
    }
    (folder / "line.yaml").write_text(json.dumps(line))


def content(server: WritableSlapd) -> list[list[str]]:
    text = server.tool("ldapsearch", "-LLL", "-o", "ldif-wrap=no", "-b", BASE, "*", "pwdAccountLockedTime")
    return sorted(sorted(entry.splitlines()) for entry in text.split("\n\n"))


if __name__ == "__main__":
    main()
