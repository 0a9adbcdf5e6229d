"""Turns documents into drafts and revisions."""

import json
from collections.abc import Mapping

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Max

from collectorweb.declarations.wording import listed
from collectorweb.errors import Refused
from collectorweb.startup import importing
from lines.components.document import Data, LineFile, content_hash, data_of, definition_of, to_yaml
from lines.engine.definition import LineDefinition
from lines.engine.errors import InvalidLine
from lines.models import Line, Revision
from lines.runs.checking import require_sound
from lines.runs.placing import team_for
from lines.runs.queue import runnable_revision
from lines.runs.vetting import vet
from lines.sensitive.guards import require_may_publish


def import_line(file: LineFile, author: User | None, variables: Mapping[str, str] | None = None) -> Revision:
    """Publishes a line file, which also replaces the draft. Raises `InvalidLine` or `Refused`."""
    definition = _sound(file, author, variables)
    with transaction.atomic():
        line = line_for(definition.id, definition.name, author)
        line.replace_draft(data_of(definition), author)
        return _publish(line, data_of(definition), author)


def revision_to_run(file: LineFile, variables: Mapping[str, str], dry_run: bool) -> Revision:
    """For the command line: imports a file unless it is the published line already, or is only to be tried."""
    with importing():
        definition = file.definition()
    document = data_of(definition)
    line = Line.objects.select_related("published").filter(pk=definition.id).first()
    if line:
        require_in_use(line)
    if line and line.published and line.published.hash == content_hash(document):
        return line.published
    if not dry_run:
        vet(document, None)
        return import_line(file, None, variables)
    _sound(file, None, variables)
    line = line_for(definition.id, definition.name)
    tried = line.revisions.filter(hash=content_hash(document)).first()
    return tried or _new_revision(line, None, document, None)


def publish_draft(line: Line, author: User | None) -> Revision:
    """Raises `InvalidLine`."""
    definition = definition_of(line.draft())
    require_sound(definition, author)
    with transaction.atomic():
        line.lock()
        return _publish(line, data_of(definition), author)


@transaction.atomic
def take_over(line: Line, editor: User, seen: int) -> Revision:
    """Publishes the revision with the number `seen` again, so that it runs with this editor's connections."""
    from lines.runs.readiness import Readiness  # It imports all that connections need, and most runs do not.

    line.lock()
    revision = runnable_revision(line)
    if revision.number != seen:
        raise Refused(f"The line is now at {revision}. Read that, and then take it over.", "revision_changed")
    if denied := Readiness().connections_denied(revision, editor):
        raise Refused(f"You may not use {listed(map(str, denied))}. Ask an admin for the grant.", "not_granted")
    return _publish(line, revision.document, editor)


def has_unpublished_changes(line: Line) -> bool:
    return line.published is None or line.published.hash != content_hash(draft_document(line))


def draft_document(line: Line) -> Data:
    """The draft in the form that a revision has, or as it is while its settings are incomplete."""
    draft = line.draft()
    try:
        return data_of(definition_of(draft))
    except InvalidLine:
        return draft


def export_line(line: Line) -> str:
    """The published revision as a line file, or the draft if there is none."""
    return to_yaml(line.published.document if line.published else line.draft())


def require_in_use(line: Line) -> None:
    if line.archived:
        raise Refused(f'The line "{line.id}" is archived. Restore it on its page first.', "line_archived")


def line_for(line_id: str, name: str, editor: User | None = None) -> Line:
    """The line that an import goes into, which is made if there is none."""
    # Ids name folders, and some file systems do not tell letter cases apart.
    if twin := Line.objects.filter(pk__iexact=line_id).exclude(pk=line_id).first():
        raise Refused(f'There is already a line "{twin.id}". Write the id in the same letter case, or choose another.')
    line, _ = Line.objects.get_or_create(pk=line_id, defaults={"name": name, "team_id": team_for(line_id, editor)})
    require_in_use(line)
    return line


def _sound(file: LineFile, author: User | None, variables: Mapping[str, str] | None) -> LineDefinition:
    definition = file.definition()
    try:
        require_sound(definition, author, variables)
    except InvalidLine as error:
        raise InvalidLine(map(file.locate, error.problems)) from None
    return definition


def _publish(line: Line, document: Data, author: User | None) -> Revision:
    require_may_publish(line.id, document)
    current = line.published
    if current and current.hash == content_hash(document) and current.author == author:
        return current
    last = line.revisions.aggregate(last=Max("number"))["last"] or 0
    line.published = revision = _new_revision(line, last + 1, document, author)
    line.save(update_fields=["published"])
    return revision


def _new_revision(line: Line, number: int | None, document: Data, author: User | None) -> Revision:
    text = json.dumps(document, ensure_ascii=False)
    return Revision.objects.create(line=line, number=number, hash=content_hash(document), text=text, author=author)
