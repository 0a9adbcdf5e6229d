"""Tells whether the files have seen a thing as it is stored, or it was changed behind their back.

A file that differs from the installation does not say which of the two was edited. So `apply` and `export_all` each
note the state in which they left the two alike.
"""

from pathlib import Path

from configuration.models import Baseline

_APPLIED = ""
_FOLDERS_REMEMBERED = 20


class Baselines:
    """Things go by their `Kind.key_of`, and their states by their `Kind.digest`. None is for not being there."""

    def __init__(self, folder: Path) -> None:
        self._folder = _place_of(folder)
        stored = dict(Baseline.objects.filter(folder__in=[_APPLIED, self._folder]).values_list("folder", "digests"))
        self._applied: dict[str, str] = stored.get(_APPLIED, {})
        self._exported: dict[str, str] = stored.get(self._folder, {})

    def files_have_seen(self, key: str, stored: str | None, wanted: str | None) -> bool:
        applied, exported = self._applied.get(key), self._exported.get(key)
        if stored is None:
            return applied is None and exported is None
        # A file that is still as it was applied has not taken up the export, which may have been thrown away.
        export_was_kept = wanted is None or wanted != applied
        return stored == applied or (stored == exported and export_was_kept)

    def note_applied(self, applied: dict[str, str], kept: set[str]) -> None:
        """`kept` are the things that stay though no file describes them."""
        digests = {key: digest for key, digest in self._applied.items() if key in kept} | applied
        if digests != self._applied:
            Baseline.objects.update_or_create(folder=_APPLIED, defaults={"digests": digests})
        exported = {key: digest for key, digest in self._exported.items() if key in kept}
        if exported != self._exported:
            Baseline.objects.filter(folder=self._folder).update(digests=exported)


def note_exported(folder: Path, digests: dict[str, str]) -> None:
    Baseline.objects.update_or_create(folder=_place_of(folder), defaults={"digests": digests})
    oldest = Baseline.objects.exclude(folder=_APPLIED).order_by("-at")[_FOLDERS_REMEMBERED:]
    Baseline.objects.filter(pk__in=[baseline.pk for baseline in oldest]).delete()


def last_applied() -> Baseline | None:
    return Baseline.objects.filter(folder=_APPLIED).first()


def changed_since(baseline: Baseline, now: dict[str, str]) -> dict[str, str]:
    """For each thing that differs: Added, Edited or Removed."""
    before = baseline.digests
    return {
        key: "Added" if key not in before else "Edited" if key in now else "Removed"
        for key in sorted({*before, *now})
        if before.get(key) != now.get(key)
    }


def _place_of(folder: Path) -> str:
    """A path may hold bytes that no database takes for text."""
    return folder.resolve().as_uri()
