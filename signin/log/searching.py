"""Finds entries, and makes a sheet of them, for the page, the API and the command alike."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from datetime import date, datetime, time

from django.db.models import Q, QuerySet
from django.http import FileResponse
from django.utils import timezone

from collectorweb.models import AuditEntry
from lines.reports.export import moment_text
from lines.views.reports.downloads import download

_HEADINGS = "Number When Who Account Kind Action Subject Details Changes Way Source Digest".split()
_SEARCHED = ("actor", "action", "subject", "details", "source")
_LONGEST_CELL = 32_000


@dataclass(frozen=True)
class Search:
    search: str = ""
    """Each of its words must be somewhere in an entry."""
    kind: str = ""
    actor: str = ""
    first_day: date | None = None
    last_day: date | None = None

    def entries(self) -> QuerySet[AuditEntry]:
        found = AuditEntry.objects.all()
        for word in self.search.split():
            # SQLite keeps JSON with what is not ASCII escaped, and PostgreSQL does not.
            in_changes = Q(changes__icontains=word) | Q(changes__icontains=json.dumps(word)[1:-1])
            found = found.filter(Q(*((f"{name}__icontains", word) for name in _SEARCHED), in_changes, _connector="OR"))
        wanted = {
            "kind": self.kind,
            "actor__iexact": self.actor,
            "at__gte": self.first_day and _moment(self.first_day, time.min),
            "at__lte": self.last_day and _moment(self.last_day, time.max),
        }
        return found.filter(**{name: value for name, value in wanted.items() if value})

    def exported(self, form: str) -> FileResponse:
        """Raises `Refused` for more than a workbook can hold."""
        newest = AuditEntry.objects.first()
        about = {
            "Search": [f"{name}: {value}" for name, value in asdict(self).items() if value] or ["every entry"],
            "Newest digest": [newest.digest if newest else ""],
        }
        return download(f"audit-log-{timezone.localdate()}", form, _HEADINGS, self._rows(), about)

    def _rows(self) -> Iterator[Sequence[str]]:
        for entry in self.entries().order_by("pk").iterator():
            changes = "\n".join(f"{name}: {old or '(none)'} → {new or '(none)'}" for name, old, new in entry.changes)
            who = [entry.actor, str(entry.actor_number or "")]
            what = [entry.get_kind_display(), entry.action, entry.subject, entry.details, changes[:_LONGEST_CELL]]
            yield [
                str(entry.pk),
                moment_text(entry.at),
                *who,
                *what,
                entry.get_way_display(),
                entry.source,
                entry.digest,
            ]


def _moment(day: date, clock: time) -> datetime:
    """The very first and last days would overflow on their way to UTC."""
    return timezone.make_aware(datetime.combine(min(max(day, date(1970, 1, 1)), date(9000, 1, 1)), clock))
