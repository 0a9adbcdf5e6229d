from datetime import UTC, datetime

import pytest

from collectorweb.audit import AuditKind, record
from collectorweb.models import AuditEntry
from tests.lines.reports.support import content_of, exported
from tests.pages import words
from tests.signin.support import logged


@pytest.fixture
def admin(signed_in, settings):
    settings.TIME_ZONE = "Europe/Berlin"
    AuditEntry(kind="decision", actor="rita", action="approved", at=datetime(2024, 3, 1, 23, 30, tzinfo=UTC)).save()
    record(AuditKind.ROLE, "changed the user", "=cmd()", by="ada", changes=[("Team", "Köln", "100%")])
    return signed_in("admin")


@pytest.mark.parametrize(
    ("query", "actors"),
    [
        ({}, ["admin", "ada", "rita"]),
        ({"search": "USER Köln"}, ["ada"]),
        ({"search": "%"}, ["ada"]),
        ({"search": "user approved"}, []),
        ({"kind": "sign_in"}, ["admin"]),
        ({"actor": "Rita"}, ["rita"]),
        ({"first_day": "2024-03-02", "last_day": "2024-03-02"}, ["rita"]),
        ({"last_day": "2024-03-01"}, []),
        ({"first_day": "0001-01-01", "last_day": "9999-12-31"}, ["admin", "ada", "rita"]),
    ],
)
def test_the_page_the_api_and_the_export_find_the_same(admin, query, actors):
    assert [entry.actor for entry in admin.get("/audit/", query).context["page"]] == actors
    assert [entry["actor"] for entry in admin.get("/api/audit/", query).json()["results"]] == actors
    assert [row["Who"] for row in exported(admin, "/audit/", **query)] == actors[::-1]


def test_a_search_that_is_not_valid_exports_nothing(admin):
    assert "Enter a valid date" in words(admin.get("/audit/", {"first_day": "soon", "export": "csv"}))


def test_an_export_has_the_changes_and_no_formula_and_is_itself_logged(admin):
    [row] = exported(admin, "/audit/", actor="ada")
    assert (row["Changes"], row["Subject"]) == ("Team: Köln → 100%", "'=cmd()")
    assert content_of(admin.get("/api/audit/export/", {"type": "xlsx"})).startswith(b"PK")
    assert logged("export") == ["admin exported the audit log"] * 2
    assert "The entry with your digest is there" in words(admin.get("/audit/check/", {"digest": row["Digest"]}))
    assert admin.get("/api/audit/check/", {"digest": "0"}).json()["faults"]


def test_a_collector_reads_on_from_its_last_entry(admin):
    first = AuditEntry.objects.last()
    assert [entry["actor"] for entry in admin.get("/api/audit/", {"after": first.pk}).json()["results"]] == [
        "ada",
        "admin",
    ]
