"""The contents that runs share, each stored once.

A run finds a content when it reads its input, but names it in the database only when it ends. So it `reserve`s it
meanwhile, and retention leaves whatever was reserved or written since the oldest running run began.
"""

from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from django.db import DatabaseError
from django.utils import timezone

from collectorweb.keys import WrongKey, seal, unseal
from lines.models import Run
from lines.models.stored import in_home
from replays.kept.contents import ContentFile, DamagedContent
from replays.kept.manifest import Manifest
from replays.models import FOLDER, KeptContent, KeptRun


def folder() -> Path:
    return in_home(FOLDER)


def reserve(digest: str) -> KeptContent | None:
    """The stored content with this digest, if there is one that looks whole and that the master key opens."""
    with suppress(DatabaseError):
        for content in KeptContent.objects.filter(digest=digest).order_by("pk"):
            with suppress(OSError, WrongKey):
                unseal(content.key)
                row = KeptContent.objects.filter(pk=content.pk, damaged=False)
                if content.path.stat().st_size == content.size and row.update(used_at=timezone.now()):
                    return content
    return None


def file_of(content: KeptContent) -> ContentFile:
    try:
        return ContentFile(content.path, unseal(content.key))
    except WrongKey:
        raise DamagedContent("was encrypted with another master key") from None


class Contents:
    """All those of one run: the ones that were there already, and the ones that it has `written`."""

    def __init__(self, digests: Collection[str], written: Mapping[str, ContentFile]) -> None:
        self._known: list[KeptContent] = []
        self._new: list[KeptContent] = []
        for digest in digests:
            if known := reserve(digest):
                self._known.append(known)
                continue
            if digest not in written:
                raise FileNotFoundError("A stored copy of an input went missing during the run.")
            file = written[digest]
            file.put_on_the_disk()
            self._new.append(
                KeptContent(digest=digest, name=file.path.name, size=file.path.stat().st_size, key=seal(file.key))
            )

    def give_to(self, run: Run, manifest: Manifest) -> None:
        """Inside the transaction that ends the run."""
        for content in self._new:
            content.pk = None  # An earlier attempt may have been rolled back.
        KeptContent.objects.bulk_create(self._new)
        kept = KeptRun.objects.create(run=run, manifest=manifest.to_text())
        link = KeptRun.contents.through
        link.objects.bulk_create(link(keptrun=kept, keptcontent=content) for content in [*self._known, *self._new])

    def in_use(self) -> list[str]:
        """The digests of the written files that must stay. If in doubt they do, and retention clears them."""
        with suppress(DatabaseError):
            if self._new and not KeptContent.objects.filter(name=self._new[0].name).exists():
                return []
        return [content.digest for content in self._new]
