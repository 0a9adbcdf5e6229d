"""What lines need of each other's past: pinned revisions, archived lines, and the palette's packaged revisions."""

import json
from collections.abc import Iterable, Iterator

from django.db.models import Max, QuerySet

from collectorweb.declarations.fields import Identifier
from configuration.documents import FORMAT, Data, Document, invalid
from configuration.kinds.base import Kind, Step
from configuration.kinds.lines import (
    LineDocuments,
    archive,
    calls_of,
    document_of,
    is_revision,
    line_named,
    lines_in_use,
)
from lines.components.document import content_hash
from lines.models import Line, Revision
from lines.runs.publishing import line_for
from operations.models import Schedule


class Revisions(LineDocuments):
    """Those that a call or the palette pins, and that are no longer the published one."""

    key = "revision"
    label = "Older revisions that lines call"
    noun = "pinned revision"
    folder = "revisions"
    models = ("lines.Revision",)
    can_be_edited = False

    def names(self) -> Iterable[str]:
        needed = _needed_revisions()
        published = set(Line.objects.values_list("pk", "published__hash"))
        return {f"{each.line_id}@{each.hash}" for each in needed if (each.line_id, each.hash) not in published}

    def name_of(self, document: Data) -> str:
        return f"{document.get('id')}@{content_hash(document)}"

    def stored(self, name: str) -> Data | None:
        revision = _revision(*name.rsplit("@", 1))
        return document_of(revision) if revision else None

    def write(self, step: Step) -> None:
        _add_revision(line_named(step.document["id"], "id"), step)


class ArchivedLines(LineDocuments):
    """Those that a line in use still calls or follows."""

    key = "archived-line"
    label = "Archived lines that others need"
    noun = "archived line"
    folder = "archived"
    models = ()
    can_be_edited = False

    def names(self) -> Iterable[str]:
        followed = Schedule.objects.filter(line__in=lines_in_use(), after__archived=True)
        called = {revision.line_id for revision in _needed_revisions() if revision.line.archived}
        return {*called, *followed.values_list("after", flat=True)}

    def stored(self, name: str) -> Data | None:
        line = self.rows(name).filter(archived=True).first()
        return document_of(line.published) if line and line.published else None

    def rows(self, name: str) -> QuerySet[Line]:
        return Line.objects.filter(pk=name)

    def work_at_risk(self, name: str, document: Data) -> str:
        line = self.rows(name).first()
        if line and line.published and line.published.author and not is_revision(line.published, document):
            return f"{line.published.author} has published another revision than the file's."
        return ""

    def reserve(self, step: Step) -> None:
        if not self.rows(step.name).exists():
            line_for(step.name, "").replace_draft(step.document)

    def write(self, step: Step) -> None:
        line = self.rows(step.name).get()
        if not is_revision(line.published, step.document):
            line.published = _add_revision(line, step)
            line.save(update_fields=["published"])
        archive(line)


class PaletteFile(Document, title="Palette"):
    """The lines that the editor's palette offers as components."""

    lines: dict[Identifier, str] = {}
    """Each line's id, with the hash of the revision that is offered."""


class Palette(Kind):
    key = "palette"
    label = "Packaged lines"
    noun = "the packaged lines"
    declaration = PaletteFile
    models = ()
    removal = "Clear"

    def stored(self, name: str) -> Data:
        packaged = lines_in_use().filter(packaged__isnull=False).values_list("pk", "packaged__hash")
        return self.read({"format": FORMAT, "lines": dict(packaged)})

    def is_blank(self, document: Data) -> bool:
        return "lines" not in document

    def write(self, step: Step) -> None:
        wanted = step.document.get("lines", {})
        for line in lines_in_use().filter(packaged__isnull=False).exclude(pk__in=wanted):
            _package(line, None)
        for line_id, wanted_hash in wanted.items():
            line = line_named(line_id, "lines", line_id)
            if (revision := _revision(line_id, wanted_hash)) is None:
                published = f" The published one is {line.published.hash}." if line.published else ""
                raise invalid(f'The line has no revision "{wanted_hash}".{published}', "lines", line_id)
            _package(line, revision)

    def remove(self, step: Step) -> None:
        for line in lines_in_use().filter(packaged__isnull=False):
            _package(line, None)


def _package(line: Line, revision: Revision | None) -> None:
    line.packaged = revision
    line.save(update_fields=["packaged"])


def _revision(line_id: str, pinned_hash: str) -> Revision | None:
    """Without a hash, the published one."""
    if not pinned_hash:
        line = Line.objects.filter(pk=line_id).first()
        return line.published if line else None
    return Revision.objects.filter(line=line_id, hash=pinned_hash, number__isnull=False).first()


def _needed_revisions() -> Iterator[Revision]:
    """Those of the lines in use, the packaged ones, and all that any of them calls."""
    waiting = [(line_id, "") for line_id in lines_in_use().values_list("pk", flat=True)]
    waiting += lines_in_use().filter(packaged__isnull=False).values_list("pk", "packaged__hash")
    seen = set()
    while waiting:
        if (call := waiting.pop()) not in seen and (revision := _revision(*call)):
            yield revision
            waiting += [*calls_of(revision.document), (revision.line_id, "")]
        seen.add(call)


def lines_called_by(revision: Revision) -> list[str]:
    """Those whose published revision it runs, by itself or through other lines."""
    waiting, seen = calls_of(revision.document), set()
    while waiting:
        if (call := waiting.pop()) not in seen and (called := _revision(*call)):
            waiting += calls_of(called.document)
        seen.add(call)
    return sorted(line_id for line_id, pinned_hash in seen if not pinned_hash)


def _add_revision(line: Line, step: Step) -> Revision:
    """It is not checked, as it need only work where it is called."""
    last = line.revisions.aggregate(last=Max("number"))["last"] or 0
    text = json.dumps(step.document, ensure_ascii=False)
    return line.revisions.create(number=last + 1, hash=content_hash(step.document), text=text, author=step.publisher)
