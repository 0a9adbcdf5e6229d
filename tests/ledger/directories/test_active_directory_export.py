import re
from datetime import UTC, datetime
from pathlib import Path

import pytest
import yaml

from lines.starters.catalogue import find_starter
from tests.ledger.directories.support import Domain, accounts, logins_in, new_or_deleted, night, published
from tests.ledger.support import load, rows_of, run

pytestmark = pytest.mark.usefixtures("db", "home")

CORP, PARTNER = Domain(), Domain("partner", 7)
FOREIGN = "CN=ForeignSecurityPrincipals"
NEW_YEAR_2025 = 133801632000000000


@pytest.fixture
def line(db, home):
    return published("active-directory-ldif")


def unmatched():
    return sorted(rows_of("SELECT field, key FROM unmatched_references"))


def test_members_come_by_their_own_name_by_a_nested_group_and_by_their_primary_group(line):
    night(
        line,
        CORP.user(1101, "ann", r"Quill\, Ann")
        + CORP.user(1102, "bob")
        + CORP.user(1103, "cy", primaryGroupID=512)
        + CORP.user(1104, "di")
        + CORP.group(513, "Domain Users")
        + CORP.group(1200, "Operators", CORP.dn("BOB"))
        + CORP.group(512, "Domain Admins", CORP.dn(r"Quill\, Ann"), CORP.dn("Operators")),
    )

    assert logins_in("Domain Admins") == ["ann", "bob", "cy"]
    assert logins_in("Domain Users") == ["ann", "bob", "di"]
    assert accounts("id")["ann"] == str(CORP.guid(1101))
    assert unmatched() == []


def test_moving_and_renaming_make_nothing_new_or_deleted(line):
    night(line, CORP.user(1101, "ann") + CORP.group(1200, "Sales", CORP.dn("ann")))

    done = night(
        line,
        CORP.user(1101, "aquill", "Ann Quill", unit="OU=Paris")
        + CORP.group(1200, "Selling", CORP.dn("Ann Quill", "OU=Paris"), unit="OU=Groups"),
    )

    assert new_or_deleted(done) == {}
    assert logins_in("Selling") == ["aquill"]


def test_making_a_group_the_primary_one_changes_no_membership(line):
    users = CORP.user(1102, "bob")
    night(line, users + CORP.user(1101, "ann") + CORP.group(513, "Users") + CORP.group(512, "Admins", CORP.dn("ann")))

    ann = CORP.user(1101, "ann", primaryGroupID=512)
    done = night(line, users + ann + CORP.group(513, "Users", CORP.dn("ann")) + CORP.group(512, "Admins"))

    assert new_or_deleted(done) == {}


def test_an_account_is_disabled_by_its_flag_or_once_it_has_expired(line):
    entries = (
        CORP.user(1101, "enabled", userAccountControl=66048, accountExpires=0, lastLogonTimestamp=NEW_YEAR_2025)
        + CORP.user(1102, "flagged", userAccountControl=66050, lastLogonTimestamp=0)
        + CORP.user(1103, "expiring", accountExpires=NEW_YEAR_2025)
        + CORP.user(1104, "unknown", userAccountControl=[])
    )

    night(line, entries, as_of=datetime(2024, 12, 31, 23, 59, tzinfo=UTC))
    assert accounts("disabled") == {"enabled": False, "flagged": True, "expiring": False, "unknown": None}
    assert accounts("year(last_login)") == {"enabled": 2025, "flagged": None, "expiring": None, "unknown": None}

    night(line, entries, as_of=datetime(2025, 1, 1, 0, 1, tzinfo=UTC))
    assert accounts("disabled")["expiring"] is True


def test_each_kind_of_entry_is_told_from_a_person(line):
    members = [CORP.dn("pc$"), CORP.dn("Supplier"), CORP.dn("S-1-5-11", FOREIGN)]
    night(
        line,
        CORP.user(1101, "ann")
        + CORP.user(502, "krbtgt")
        + CORP.user(1102, "PARTNER$", userAccountControl=2080)
        + CORP.user(1103, "pc$", classes="person user computer", userAccountControl=4096, primaryGroupID=515)
        + CORP.user(1104, "web$", classes="person user computer msDS-GroupManagedServiceAccount")
        + CORP.user(1105, "gone", isDeleted="TRUE")
        + CORP.entry(1106, "Supplier", "person contact")
        + CORP.entry(1107, "S-1-5-11", "foreignSecurityPrincipal", FOREIGN)
        + CORP.entry(1108, "Printers", "container")
        + CORP.group(1200, "Mixed", *members),
    )

    assert accounts("kind") == {
        "ann": "user",
        "krbtgt": "system",
        "PARTNER$": "system",
        "pc$": "computer",
        "web$": "service",
        "Authenticated Users": "system",
    }
    assert logins_in("Mixed") == ["Authenticated Users", "pc$"]
    assert unmatched() == []


def test_a_member_from_another_domain_is_found_once_that_domain_is_loaded(line):
    by_sid, by_dn = CORP.dn(PARTNER.sid(1101), FOREIGN), PARTNER.dn("quin")
    principal = CORP.entry(1107, PARTNER.sid(1101), "foreignSecurityPrincipal", FOREIGN)
    night(line, CORP.user(1101, "ann") + principal + CORP.group(1200, "Shared", by_sid, by_dn))
    assert unmatched() == [("member", by_dn), ("member", PARTNER.sid(1101))]

    night(published("active-directory-ldif", "partner"), PARTNER.user(1101, "pat") + PARTNER.user(1102, "quin"))

    assert logins_in("Shared") == ["pat", "quin"]
    assert unmatched() == []


def test_a_primary_group_that_was_not_exported_is_reported_unless_it_is_the_usual_one(line):
    night(line, CORP.user(1101, "ann") + CORP.user(1102, "bob", primaryGroupID=512) + CORP.group(1200, "Sales"))

    assert unmatched() == [("group", CORP.sid(512))]


def test_the_employee_id_names_the_person(line):
    load("identity", "id,end E1,2020-01-31 E2,")
    night(line, CORP.user(1101, "ann", employeeID="E1") + CORP.user(1102, "bob", employeeID="E2"))

    assert rows_of("SELECT login FROM accounts JOIN leavers ON leavers.id = accounts.identity") == [("ann",)]


def test_spaces_at_the_ends_of_the_lines_change_nothing(line):
    export = (Path(__file__).parents[3] / "docs/tutorial/directory.ldif").read_text()
    night(line, export)

    done = night(line, re.sub(r"(?m)(?<=\S)$", "  ", export))

    assert {path: found["unchanged"] for path, found in done.summary()["changes"].items()} == {
        "ledger/account": 10,
        "ledger/group": 5,
        "ledger/membership": 18,
    }


def test_an_export_without_guids_is_refused(line):
    done = run(line, {"directory.ldif": "dn: CN=ann,DC=corp\nobjectClass: user\nsAMAccountName: ann\n"})

    assert done.status == "failed"
    assert "objectGUID" in done.error


def test_it_differs_from_the_line_for_a_domain_controller_only_in_where_it_reads():
    def without_its_source(name):
        document = yaml.safe_load(find_starter(name).text)
        for setting in ("type", "name", "path", "connection", "table"):
            document["components"][0].pop(setting, None)
        return document["components"], document["transitions"]

    assert without_its_source("active-directory-ldif") == without_its_source("active-directory")


@pytest.mark.parametrize("name", ["active-directory", "ldap"])
def test_the_connection_s_table_asks_for_every_attribute_that_the_line_reads(name):
    starter = find_starter(name)
    declared = {item["name"] for item in yaml.safe_load(starter.text)["components"][0]["attributes"]}

    assert declared - {"isDeleted"} == set(starter.about.connection.tables[0]["attributes"])
