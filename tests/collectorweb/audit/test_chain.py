from datetime import timedelta
from io import StringIO

import pytest
from django.contrib.auth.models import User
from django.core.management import CommandError, call_command
from django.db import connection
from django.utils import timezone

from collectorweb.audit import AuditKind, record
from collectorweb.audit.chain import remove_old, verify
from collectorweb.models import AuditEntry
from collectorweb.models.audit import NotEditable, digest_of
from tests.signin.support import logged


@pytest.fixture
def entries(db, home):
    return [record(AuditKind.SETTING, "changed", f"thing {n}", changes=[("Größe", n, "\0\ud800")]) for n in range(5)]


def behind_its_back(statement, *values):
    with connection.cursor() as cursor:
        cursor.execute(statement.format(AuditEntry._meta.db_table), values)


def test_the_orm_can_only_add(entries):
    every = AuditEntry.objects.all()
    for edit in [
        entries[0].save,
        entries[0].delete,
        every.delete,
        lambda: AuditEntry._base_manager.update(actor="x"),
        lambda: AuditEntry.objects.bulk_update(entries, ["actor"]),
        lambda: AuditEntry.objects.bulk_create([AuditEntry()]),
    ]:
        with pytest.raises(NotEditable):
            edit()
    assert (verify().entries, verify().faults) == (5, [])


def test_an_entry_outlives_its_user(db):
    eve = User.objects.create_user("eve")
    number = record(AuditKind.ROLE, "left", by=eve).actor_number
    assert number == eve.pk
    eve.delete()
    assert logged() == ["eve left"]


def test_a_changed_entry_shows(entries):
    behind_its_back("UPDATE {} SET actor = 'someone else' WHERE id = %s", entries[2].pk)
    with pytest.raises(CommandError, match=f"^Entry {entries[2].pk} was changed.$"):
        call_command("verify_audit_log", stdout=StringIO())


@pytest.mark.parametrize("gone", [0, 2])
def test_a_removed_entry_shows(entries, gone):
    behind_its_back("DELETE FROM {} WHERE id = %s", entries[gone].pk)
    assert verify().faults == [f"An entry before entry {entries[gone + 1].pk} was removed or replaced."]


def test_a_lost_end_shows_against_a_noted_digest(entries):
    noted = verify().newest_digest
    assert verify(noted).faults == []
    behind_its_back("DELETE FROM {} WHERE id = %s", entries[-1].pk)
    assert (verify().faults, len(verify(noted).faults)) == ([], 1)


def test_both_of_two_overlapping_transactions_are_followed(entries):
    """On PostgreSQL, neither sees the other's entry."""
    twin = AuditEntry(kind="role", action="overlapped", follows=entries[-1].follows)
    twin.digest = digest_of(twin)
    twin.save_base(raw=True)
    assert set(record(AuditKind.ROLE, "came next").follows) == {twin.digest, entries[-1].digest}


def test_retention_leaves_a_log_that_is_whole(db, settings):
    now = timezone.now()
    for days in (50, 45, 35, 20):
        AuditEntry(kind="role", action=f"{days} days ago", at=now - timedelta(days)).save()
    remove_old(now)
    assert AuditEntry.objects.count() == 4
    for days, left in [(40, 3), (30, 3)]:
        settings.KEEP_AUDIT_FOR = timedelta(days)
        remove_old(now)
        assert (verify().entries, verify().faults) == (left, [])
    assert logged() == ["20 days ago", *["removed old entries of the audit log"] * 2]
    remove_old(now + timedelta(days=99))
    assert (verify().entries, verify().faults) == (1, [])
