"""Published lines. Their files are plain line files, which `check_line`, `test_line` and `replay_line` take too."""

from collections.abc import Iterable, Mapping
from graphlib import CycleError, TopologicalSorter

from django.db.models import QuerySet

from cases.publishing import vet
from collectorweb.declarations.fields import Kind as SettingKind
from collectorweb.declarations.wording import listed
from collectorweb.errors import Refused
from collectorweb.roles import Role, roles_in
from configuration.documents import Data
from configuration.kinds.base import Kind, Step, rows_named
from configuration.schemas import Schema, depending_on, schema_with
from lines.components import REGISTRY, component_type
from lines.components.document import LineFile, content_hash, data_of, definition_of
from lines.engine.definition import LineDefinition
from lines.engine.errors import InvalidLine
from lines.models import Line, Revision, Run
from lines.runs.publishing import draft_document, import_line, line_for
from lines.runs.readiness import Readiness
from lines.runs.uses import things_named


def lines_in_use() -> QuerySet[Line]:
    """Those that have a file under `lines`."""
    return Line.objects.filter(archived=False, published__isnull=False)


def line_named(name: str, *path: str | int) -> Line:
    line: Line = rows_named(Line.objects.all(), "id", [name], "line", *path)[0]
    return line


def document_of(revision: Revision) -> Data:
    """In this release's form, unless it cannot be read here, as without its plug-in."""
    try:
        return data_of(definition_of(revision.document))
    except InvalidLine:
        return revision.document


def calls_of(document: Data) -> list[tuple[str, str]]:
    """The id of each line that it calls, with the hash of the revision if it is pinned."""
    return [
        (name, item.get("revision", ""))
        for item in document["components"]
        for kind, name in things_named(item)
        if kind is SettingKind.LINE
    ]


class LineDocuments(Kind):
    """A kind whose files are line files."""

    name_setting = "id"
    declaration = LineDefinition

    def read(self, data: Data) -> Data:
        return data_of(definition_of(data))

    @property
    def schema_name(self) -> str:
        return "line"

    def schema(self) -> Schema:
        schema, types = schema_with(LineDefinition, {name: component_type(name) for name in REGISTRY})
        schema["properties"]["components"]["items"] = {
            "type": "object",
            "required": ["id", "type"],
            "properties": {"id": {}, "type": {"enum": sorted(types)}},
            "allOf": depending_on("type", types),
        }
        return schema


class Lines(LineDocuments):
    key = "line"
    label = "Lines"
    noun = "line"
    folder = "lines"
    models = ("lines.Line", "lines.Component", "lines.Transition")
    removal = "Archive"

    def names(self) -> Iterable[str]:
        return lines_in_use().values_list("pk", flat=True)

    def stored(self, name: str) -> Data | None:
        line = lines_in_use().select_related("published").filter(pk=name).first()
        return document_of(line.published) if line and line.published else None

    def rows(self, name: str) -> QuerySet[Line]:
        return Line.objects.filter(pk=name)

    def editor(self, name: str) -> str:
        line = self.rows(name).first()
        if line is None or line.archived or line.published is None:
            return super().editor(name)
        return str(line.published.author or "")

    def work_at_risk(self, name: str, document: Data) -> str:
        line = self.rows(name).first()
        if line is None or line.version == 0:
            return ""
        published = document_of(line.published) if line.published else None
        if draft_document(line) in (document, published):
            return ""
        by = f" by {line.edited_by}" if line.edited_by else ""
        return f"Its draft has changes{by} that are not published, and would be lost."

    def in_order(self, documents: Mapping[str, Data]) -> Iterable[str]:
        """A line is checked against those that it calls."""
        called = {name: sorted({callee for callee, _ in calls_of(documents[name])}) for name in sorted(documents)}
        try:
            return [name for name in TopologicalSorter(called).static_order() if name in documents]
        except CycleError:  # Through pinned revisions that may be sound. If not, publishing says why.
            return sorted(documents)

    def reserve(self, step: Step) -> None:
        if line := self.rows(step.name).filter(archived=True).first():
            line.archived = False
            line.save(update_fields=["archived"])
            step.warnings.append("It was archived, and comes back with its history.")
        line_for(step.name, step.document.get("name", ""))

    def write(self, step: Step) -> None:
        line = self.rows(step.name).get()
        if step.publisher and Role.EDITOR not in roles_in(step.publisher, line.team_id):
            raise Refused(
                f"{step.publisher} is no editor{f' in {line.team}' if line.team else ''}, so cannot publish it."
            )
        before, revision = line.published, import_line(LineFile(step.document), step.publisher)
        if step.publisher and (denied := Readiness().connections_denied(revision, step.publisher)):
            raise Refused(f"{step.publisher} may not use {listed(map(str, denied))}. Grant it in its file.")
        if before and before.author and not step.publisher:
            step.warnings.append(
                f"It ran with the grants of {before.author}, and now needs none. "
                "To keep it within a user's, give --publisher."
            )

    def finish(self, step: Step) -> None:
        vet(step.document, None)

    def remove(self, step: Step) -> None:
        archive(self.rows(step.name).get())


def archive(line: Line) -> None:
    if run := line.runs.filter(status__in=[Run.Status.QUEUED, Run.Status.RUNNING]).first():
        raise Refused(f"Run {run.pk} has not ended, so the line cannot be archived. Wait for it, or cancel it.")
    line.archived = True
    line.save(update_fields=["archived"])


def is_revision(revision: Revision | None, document: Data) -> bool:
    return revision is not None and content_hash(document) in (revision.hash, content_hash(document_of(revision)))
