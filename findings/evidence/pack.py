import hashlib
import statistics
import tempfile
import zipfile
from datetime import date
from pathlib import Path
from typing import Any, BinaryIO

from django.contrib.auth.models import User
from django.template.loader import render_to_string
from django.utils import timezone

from collectorweb.errors import Refused
from connections.formats.records import FormatError
from findings.evidence.checks import Checks
from findings.evidence.lives import Lives
from findings.evidence.loads import Loads
from findings.evidence.manifest import MANIFEST, manifest_of
from findings.evidence.period import Period
from findings.evidence.workbook import Sheet, write_workbook
from findings.models import Pack
from findings.sensitive import require_every_finding


def write_pack(file: BinaryIO, first_day: date, last_day: date, user: User | None) -> Pack:
    """`file` must also be open for reading."""
    require_every_finding()
    period = Period.of(first_day, last_day)
    pack = Pack(first_day=first_day, last_day=last_day, author=user)
    checks, loads, lives = Checks(period), Loads(period), Lives(period)
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, part in (("checks", checks), ("loads", loads), ("findings", lives)):
            add_workbook(archive, f"{name}.xlsx", part.sheets())
        for name, document in checks.documents():
            archive.writestr(name, document)
        archive.writestr("summary.html", _summary(pack, period, checks, loads, lives))
        return finish_pack(archive, pack)


def finish_pack(archive: zipfile.ZipFile, pack: Pack) -> Pack:
    """Adds the manifest, and stores its hash, by which `verify_pack` knows the pack."""
    manifest = manifest_of(archive)
    archive.writestr(MANIFEST, manifest)
    pack.manifest_sha256 = hashlib.sha256(manifest).hexdigest()
    pack.save()
    return pack


def file_name(pack: Pack) -> str:
    return f"evidence-{pack.first_day}-to-{pack.last_day}.zip"


def add_workbook(archive: zipfile.ZipFile, name: str, sheets: list[Sheet]) -> None:
    with tempfile.TemporaryDirectory(prefix="collectorweb-") as folder:
        path = Path(folder, name)
        try:
            with path.open("wb") as file:
                write_workbook(file, sheets)
        except FormatError as error:
            raise Refused(f"{name} cannot be written. {error}") from None
        archive.write(path, name, zipfile.ZIP_STORED)


def _summary(pack: Pack, period: Period, checks: Checks, loads: Loads, lives: Lives) -> str:
    rows: list[dict[str, Any]] = []
    gaps = [
        (f"The line {line} ({scope})" if scope else f"The line {line}", stretch)
        for (line, scope), found in loads.missed.items()
        for stretch in found
    ]
    for check, revisions in checks.revisions.items():
        tally, title = lives.tallies[check], revisions[-1].definition.name
        days_not_checked = sum(stretch.days for stretch in checks.not_checked[check])
        gaps += [(title, stretch) for stretch in checks.not_checked[check]]
        rows.append(
            {
                "title": title,
                "counts": tally.counts,
                "median_days": statistics.median(tally.days_to_fix) if tally.days_to_fix else None,
                "most_days": max(tally.days_to_fix, default=None),
                "has_findings": tally.counts.total() > 0,
                "days_not_checked": days_not_checked,
                "never_checked": days_not_checked == len(list(period.days())),
                "changes": sum(each.created_at >= period.start for each in revisions if each.number > 1),
            }
        )
    context = {
        "pack": pack,
        "period": period,
        "zone": timezone.get_current_timezone_name(),
        "checks": rows,
        "with_fixes": [row for row in rows if row["counts"]["fixed"]],
        "gaps": gaps,
        "blind_spots": checks.blind_spots(),
    }
    return render_to_string("evidence/summary.html", context)
