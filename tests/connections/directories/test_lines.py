"""The manual's line for joiners, movers and leavers, through a login that has only the manual's least rights."""

import base64
import re
import subprocess
import uuid
from pathlib import Path

import pytest
import yaml

from plans import review
from plans.applying.worker import apply_due
from plans.reading import operations_table
from plans.undo import undo
from tests.connections.directories.site import Site
from tests.connections.support import publish, run, stored
from tests.programs import program
from tests.servers import PASSWORD, WritableSlapd

pytestmark = [pytest.mark.usefixtures("installed"), pytest.mark.slow]

PAGE = (Path(__file__).parents[3] / "docs" / "changing-directories.md").read_text("utf-8")
EXAMPLES = dict(re.findall(r"```(\w+)\n([^`]+)```", PAGE))


@pytest.fixture(scope="module")
def guarded_slapd():
    rights = EXAMPLES["text"].replace("cn=collectorweb,", "cn=reader,").replace("ou=groups,", "")
    rights = rights.replace("leavers),", "leavers),[^,]+,")  # Each test has a unit of its own.
    nothing_else = f'access to * by dn.exact="{WritableSlapd.LOGIN}" none by * break'
    with WritableSlapd(rules=[rights, nothing_else]) as server:
        yield server


def delegate(site):
    """Gives the settings of a new account, which has the rights of the manual's table on the site's unit."""

    def guid(name):
        schema = f"CN=Schema,CN=Configuration,{site.server.BASE}"
        found = site.server.tool("ldapsearch", "-LLL", "-b", schema, f"(lDAPDisplayName={name})", "schemaIDGUID")
        return uuid.UUID(bytes_le=base64.b64decode(found.split("schemaIDGUID:: ")[1]))

    password = f'"{PASSWORD}"'.encode("utf-16-le").decode()
    login = site.person("Service", site.server.new_unit(), unicodePwd=password)
    [sid], user = site.entry(login)["objectsid"], guid("user")
    rights = [f"CIIO;WP;{guid(name)};{user}" for name in ("userAccountControl", "title", "name", "cn")]
    rights += [f"CIIO;WP;{guid('member')};{guid('group')}", f"CI;CCDC;{user};"]
    folder = site.server.folder
    command = [program("samba-tool", package="samba"), "dsacl", "set", "-s", folder / "etc/smb.conf"]
    command += ["-H", folder / "private/sam.ldb", "--objectdn", site.top]
    subprocess.run(
        [*command, "--sddl", "".join(f"(OA;{right};{sid})" for right in rights)], check=True, capture_output=True
    )
    return {"login": login}


class Firm:
    def __init__(self, site, **login):
        self.site = site
        self.connection = stored("Corp", "ldap", **site.settings(**login))
        self.line = yaml.safe_load(EXAMPLES["yaml"]) | {"variables": {"base": site.top, "person": site.person_class}}
        self.sales, self.treasury = site.group("Sales"), site.group("Treasury")

    def configure(self, **settings):
        self.connection.put_settings(self.connection.readable_settings() | settings)
        self.connection.save()

    def night(self, *staff):
        uploads = publish(self.line).line.uploads
        uploads.mkdir(parents=True, exist_ok=True)
        rows = "".join(f"{self.site.tag}{row}\n" for row in staff)
        (uploads / "staff.csv").write_text(f"number;name;surname;title;team;status\n{rows}")
        done = run(self.line)
        assert (done.status, done.error) == ("succeeded", "")
        return done.plans.get()


def applied(plan):
    review.approve(plan, None, plan.version)
    apply_due(plan.connection)
    plan.refresh_from_db()
    return plan


def outcomes(plan):
    return [f"{row['action']} {row['name']}: {row['status']}" for row in operations_table(plan).to_pylist()]


def words(plan):
    return " ".join(operations_table(plan)["words"].to_pylist())


@pytest.fixture(params=["openldap", "domain"])
def firm(request):
    if request.param == "openldap":
        return Firm(Site(request.getfixturevalue("guarded_slapd")))
    site = request.getfixturevalue("domain")
    return Firm(site, **delegate(site))


def test_joiners_movers_and_leavers_and_back_again(firm):
    site, joined = firm.site, ["1;Doe, Jo;Doe;Clerk;Sales;active", "2;Al;Roe;Chief;Treasury;active"]
    moved, left = ["1;Poe, Jo;Doe;Teller;Treasury;active", joined[1]], ["2;Al;Roe;Chief;;left"]
    nights = [
        (joined, ["create Doe, Jo", "create Al", "add_member Sales", "add_member Treasury"]),
        (moved, ["remove_member Sales", "move Doe, Jo", "set Doe, Jo", "add_member Treasury"]),
        (left, ["disable Al", "remove_member Treasury", "move Al"]),
    ]
    history = []
    for staff, expected in nights:
        if staff is left and site.is_domain:
            site.modify(f"cn=Al,{site.people}", "replace", "userAccountControl", 544)
        before, plan = site.state(), firm.night(*staff)
        assert site.state() == before
        assert outcomes(applied(plan)) == [f"{each}: done" for each in expected], words(plan)
        assert firm.night(*staff).state == "empty"
        history.append((before, plan))
    assert site.is_disabled(f"cn=Al,{site.leavers}")
    assert [site.entry(dn)["title"] for dn in site.members(firm.treasury)] == [["Teller"]]
    for before, plan in reversed(history):
        undoing = applied(undo(plan, None))
        assert undoing.state == "applied", words(undoing)
        assert site.state() == before
        if plan is history[-1][1] and site.is_domain:
            site.modify(f"cn=Al,{site.people}", "replace", "userAccountControl", 514)


def test_a_conflict_and_what_the_login_may_not_do(firm):
    site = firm.site
    people = [site.person(name, employeeNumber=f"{site.tag}{name}", title="Clerk") for name in ("Jo", "Al")]
    firm.line["components"][1]["actions"].append({"action": "add", "values": {"description": "Seen"}})
    plan = firm.night("Jo;Jo;Jo;Teller;;active", "Al;Al;Al;Teller;;active")
    site.modify(people[0], "replace", "title", "Chief")
    assert outcomes(applied(plan)) == ["set Jo: conflict", "set Al: done", "add Jo: failed", "add Al: failed"]
    assert "The login may not do this. Grant it the right. It said: 50 insufficientAccessRights" in words(plan)
    assert (plan.state, [site.entry(dn)["title"] for dn in people]) == ("troubled", [["Chief"], ["Teller"]])


def test_bounds_that_an_admin_narrows_after_the_plan_was_made(openldap):
    firm, staff = Firm(openldap), ["1;Jo;Doe;Clerk;Sales;active", "2;Al;Roe;Chief;Treasury;active"]
    first, plan = openldap.state(), firm.night(*staff)
    review.approve(plan, None, plan.version)
    for narrower, message in [
        ({"allow_changes": False}, "turned off"),
        ({"most_operations": 3}, "allows 3 operations"),
    ]:
        firm.configure(**openldap.settings() | {"most_operations": 4} | narrower)
        apply_due("Corp")
        plan.refresh_from_db()
        assert (plan.state, message in plan.error, openldap.state()) == ("stopped", True, first)
        firm.configure(**openldap.settings(), most_operations=4)
        review.resume(plan, None)
    firm.configure(allowed_operations=["create"])
    apply_due("Corp")
    plan.refresh_from_db()
    assert outcomes(plan) == [
        "create Jo: done",
        "create Al: done",
        "add_member Sales: refused",
        "add_member Treasury: refused",
    ]


def test_a_record_that_lacks_a_value_of_a_dn_stops_no_other(openldap):
    plan = applied(Firm(openldap).night("1;;Doe;Clerk;;active", "2;Al;Roe;Chief;;active"))
    assert "lacks a value of the entry's new DN" in words(plan)
    assert [each for each in outcomes(plan) if not each.endswith("refused")] == ["create Al: done"]
