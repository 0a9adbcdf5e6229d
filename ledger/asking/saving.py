"""Saves and deletes queries, for the page and the API alike."""

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction
from django.utils import timezone

from collectorweb.errors import Refused
from ledger.asking.statements import checked
from ledger.audited import QUERIES
from ledger.models import SavedQuery


def save_query(
    user: User, name: str, description: str, sql: str, over: SavedQuery | None = None, version: int | None = None
) -> SavedQuery:
    """`version` is that of `over` which the user saw, if they say. Raises `QueryFault` or `Refused`."""
    checked(sql)
    values = {"name": name, "description": description, "sql": sql}
    try:
        with transaction.atomic():
            if over is None:
                return SavedQuery.objects.create(author=user, **values)
            _require_leave(user, over)
            QUERIES.expect_change(over)
            seen = over.version if version is None else version
            unchanged = SavedQuery.objects.filter(pk=over.pk, version=seen)
            if not unchanged.update(version=seen + 1, saved_at=timezone.now(), **values):
                raise Refused(f'"{over}" was changed after you opened it. Save yours under another name.')
    except IntegrityError:
        raise Refused(f'There is already a query "{name}". Choose another name.') from None
    over.refresh_from_db()
    return over


def delete_query(user: User, query: SavedQuery) -> None:
    _require_leave(user, query)
    query.delete()


def _require_leave(user: User, query: SavedQuery) -> None:
    if not query.may_be_changed_by(user):
        raise Refused(f'Only its author or an admin can change "{query}". Save a copy instead.', "permission_denied")
