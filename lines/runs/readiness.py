"""Which lines cannot run, and why.

It goes by what is stored: no macro is run, no input is read and no server is contacted. So it is quick enough for the
list of lines, and to be asked before and after every change. A run finds the same obstacles for itself.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property

from django.contrib.auth.models import User
from django.urls import reverse
from django.utils.module_loading import import_string
from pydantic import ValidationError

from collectorweb import registry, sight
from collectorweb.bounding.sights import teams_seen_from
from collectorweb.declarations.fields import Kind
from collectorweb.dependants import Dependant, Obstacle, Remedy
from collectorweb.roles import Place, Role, Scope, roles_in
from collectorweb.sight import Sight
from connections.access import Access
from connections.errors import AccessError
from connections.models import Connection
from lines.components import REGISTRY, component_type, not_installed
from lines.engine.plan import MAX_CALL_DEPTH
from lines.models import Delivery, Line, Revision
from lines.runs.uses import Settings, things_named, waiting_deliveries
from lines.sensitive.stopping import AuthorsWithoutTheRight


def dependants() -> Iterator[Dependant]:
    """The published lines that are not archived, and the deliveries that have yet to go to a connection."""
    lines = list(Line.objects.select_related("published__author"))
    readiness = Readiness(lines)
    for line in lines:
        if line.published and not line.archived:
            yield Dependant("line", line.id, str(line), line.get_absolute_url(), readiness.obstacles(line))
    for delivery in waiting_deliveries():
        if delivery.details.get("connection"):
            name, url = f"{delivery}, of run {delivery.run_id}", delivery.run.get_absolute_url()
            yield Dependant("waiting output", str(delivery.pk), name, url, readiness.delivery_obstacles(delivery))


class _Outline:
    """A revision's document, as plain data."""

    def __init__(self, revision: Revision) -> None:
        document = revision.document
        self.revision = revision
        self.line_id = revision.line_id
        self.variables = document.get("variables", {})
        self.end = document.get("end", "")
        self.components: list[Settings] = document["components"]
        ways = [(way["from"], way["to"]) for way in document.get("transitions", ())]
        self.origins = {origin for origin, _ in ways}
        joined, newest = set(), {document["start"]}
        while newest:
            joined |= newest
            newest = {name for way in ways if not newest.isdisjoint(way) for name in way} - joined
        self.working = [item for item in self.components if item["id"] in joined]
        """Without those that no transition joins to the rest, which a run leaves alone."""
        self.takes_input = any(
            component_type(item["type"]).takes_input for item in self.components if item["id"] == document["start"]
        )


class Readiness:
    """Remembers what it has looked up, so make a new one after a change."""

    def __init__(self, known_lines: Iterable[Line] = ()) -> None:
        """`known_lines` saves a query for each of them that is called."""
        self._lines: dict[str, Line | None] = {line.id: line for line in known_lines}
        self._outlines: dict[tuple[str, str], _Outline | None] = {}
        self._opened: dict[int, Access | str] = {}
        self._granted: dict[User | None, set[int]] = {}
        self._roles: dict[tuple[User, Place], set[Role]] = {}
        self._choices: dict[tuple[Kind, Sight], set[str]] = {}
        self._authors = AuthorsWithoutTheRight()
        self._sights: dict[int | None, Sight] = {}
        self._sight = sight.current()
        """That of the line which is being looked at. What is beyond it is not there."""

    def obstacles(self, line: Line) -> list[Obstacle]:
        """Those of its published revision, and of the lines that this calls."""
        self._lines[line.id] = line
        self._look_from(line)
        top = self._outline(line.id, "")
        found = list(dict.fromkeys(self._obstacles_from([top], False, set()))) if top else []
        return [*found, *self._authors.obstacles(line)]

    def delivery_obstacles(self, delivery: Delivery) -> list[Obstacle]:
        details, self._sight = delivery.details, sight.current()
        obstacle = self._connection_obstacle(details["connection"], details, writing=True, files="table" not in details)
        return [obstacle] if obstacle else []

    def connections_denied(self, revision: Revision, user: User) -> list[Connection]:
        """Those that the revision or a line that it calls names, and that are not granted to this person."""
        self._look_from(revision.line)
        outlines, denied = [_Outline(revision)], {}
        for outline in outlines:  # The list grows with the calls.
            for item in outline.working:
                for kind, name in things_named(item):
                    called = self._outline(name, item.get("revision", "")) if kind is Kind.LINE else None
                    if called and called not in outlines:
                        outlines.append(called)
                    connection = self._connection(name) if kind is Kind.CONNECTION else None
                    if connection and not self._may_use(user, connection):
                        denied[connection.pk] = connection
        return list(denied.values())

    def _look_from(self, line: Line) -> None:
        if line.team_id not in self._sights:
            self._sights[line.team_id] = Sight(teams_seen_from(line.team_id))
        self._sight = self._sights[line.team_id]

    def _obstacles_from(
        self, chain: list[_Outline], listened_to: bool, seen: set[tuple[_Outline, int, bool]]
    ) -> Iterator[Obstacle]:
        """Those of the last of a chain of calls. It is `listened_to` if its caller takes the records of its end."""
        outline = chain[-1]
        if (outline, len(chain), listened_to) in seen:
            return
        seen.add((outline, len(chain), listened_to))
        for item in outline.components:
            if item["type"] not in REGISTRY:
                yield _placed(chain, item, Obstacle(not_installed(item["type"])))
        for item in outline.working:
            for kind, name in things_named(item):
                if kind is Kind.LINE:
                    emits = item["id"] in outline.origins or (listened_to and item["id"] == outline.end)
                    called = self._outline(name, item.get("revision", ""))
                    if fault := _fault_of_call(chain, item, name, called, emits):
                        edit = Remedy("Edit the line", reverse("line_edit", args=[outline.line_id]), Role.EDITOR)
                        yield _placed(chain, item, Obstacle(fault, (edit,)))
                    elif called:
                        yield from self._obstacles_from([*chain, called], emits, seen)
                elif kind is Kind.CONNECTION:
                    yield from self._obstacles_to_connection(chain, item, name)
                elif kind in registry.choices and name not in self._choices_of(kind):
                    message = f'There is no {kind.value} "{name}" that lines may use. Ask an admin to set it up.'
                    yield _placed(chain, item, Obstacle(message))

    def _obstacles_to_connection(self, chain: list[_Outline], item: Settings, name: str) -> Iterator[Obstacle]:
        declared = component_type(item["type"])
        writing = declared.family == "target"
        files = declared.reads_files or (writing and not declared.uses_tables and "path" in declared.model_fields)
        use = item if declared.uses_tables or declared.makes_plans else {}
        if obstacle := self._connection_obstacle(name, use, writing, files):
            yield _placed(chain, item, obstacle)
        if connection := self._connection(name):
            for outline in dict.fromkeys([chain[0], chain[-1]]):
                author = outline.revision.author
                if author and not self._may_use(author, connection):
                    yield self._not_granted(connection, author, outline, is_called=outline is not chain[0])

    def _connection_obstacle(self, name: str, use: Settings, writing: bool, files: bool) -> Obstacle | None:
        connection = self._connection(name)
        if connection is None:
            create = Remedy("Create the connection", reverse("connections"), Role.ADMIN)
            return Obstacle(f'There is no connection "{name}". Ask an admin to create it, or name another.', (create,))
        try:
            access = self._access(connection)
            if "type" in use and component_type(use["type"]).makes_plans:
                with suppress(ValidationError):  # The run says what is wrong with its settings.
                    component_type(use["type"]).model_validate(use).check_connection(access)
            elif files:
                access.check_folder(writing=writing)
            elif "table" in use and writing:
                access.check_writable(use["table"], use.get("operation", "upsert"))
            elif "table" in use:
                access.check_readable(use["table"])
        except AccessError as error:
            edit = Remedy(f"Edit {connection}", reverse("connection_edit", args=[connection.pk]), Role.ADMIN)
            return Obstacle(f'The connection "{connection}": {error}', (edit,))
        return None

    def _not_granted(self, connection: Connection, author: User, outline: _Outline, is_called: bool) -> Obstacle:
        which = f'the called line "{outline.line_id}"' if is_called else "this line"
        held = author, connection.team_id or Scope.ANY_TEAM
        if held not in self._roles:
            self._roles[held] = roles_in(*held)
        if Role.EDITOR in self._roles[held]:
            cause, by_admin = f"It is not granted to {author}, who published {which}.", "grant it"
            remedies = [Remedy(f"Grant {connection}", connection.get_absolute_url(), Role.ADMIN)]
        else:
            where = f" in {connection.team}" if connection.team_id else ""
            state = f"is no longer an editor{where}" if author.is_active else "is deactivated"
            cause, by_admin = f"{author}, who published {which}, {state}.", "restore their access"
            remedies = [Remedy(f"Edit the user {author}", reverse("user", args=[author.pk]), Role.ADMIN)]
        line = self._line(outline.line_id)
        if line and line.published and line.published.hash == outline.revision.hash:
            by_editor = "take that line over" if is_called else "take the line over"
            label = f"Take over {line}" if is_called else "Take it over"
            remedies.insert(0, Remedy(label, reverse("line_take_over", args=[line.id]), Role.EDITOR))
        else:
            by_editor = f"publish {outline.revision} of that line again"
            remedies.insert(0, Remedy("Its revisions", reverse("line_revisions", args=[outline.line_id]), Role.EDITOR))
        mending = f"An editor who may use the connection can {by_editor}, or an admin can {by_admin}."
        return Obstacle(f'The connection "{connection}": {cause} {mending}', tuple(remedies))

    @cached_property
    def _connections(self) -> dict[str, Connection]:
        return {connection.identifier.lower(): connection for connection in Connection.objects.all()}

    def _connection(self, name: str) -> Connection | None:
        connection = self._connections.get(name.lower())
        return connection if connection and self._sight.covers(connection.team_id) else None

    def _access(self, connection: Connection) -> Access:
        if connection.pk not in self._opened:
            try:
                self._opened[connection.pk] = access = connection.access()
                access.package.resolved()
            except AccessError as error:
                self._opened[connection.pk] = str(error)
        if isinstance(opened := self._opened[connection.pk], str):
            raise AccessError(opened)
        return opened

    def _may_use(self, user: User, connection: Connection) -> bool:
        if user not in self._granted:
            self._granted[user] = set(Connection.usable_by(user).values_list("pk", flat=True))
        return connection.pk in self._granted[user]

    def _choices_of(self, kind: Kind) -> set[str]:
        if (kind, self._sight) not in self._choices:
            with sight.seeing(self._sight):
                self._choices[kind, self._sight] = set(import_string(registry.choices[kind])())
        return self._choices[kind, self._sight]

    def _line(self, line_id: str) -> Line | None:
        if line_id not in self._lines:
            self._lines[line_id] = Line.objects.select_related("published__author").filter(pk=line_id).first()
        return self._lines[line_id]

    def _outline(self, line_id: str, content_hash: str) -> _Outline | None:
        """Without a hash, that of the published revision."""
        line = self._line(line_id)
        if line and not self._sight.covers(line.team_id):
            return None
        if (line_id, content_hash) not in self._outlines:
            revision = line.published if line else None
            if line and content_hash and not (revision and revision.hash == content_hash):
                revision = line.revisions.filter(hash=content_hash, number__isnull=False).first()
            self._outlines[line_id, content_hash] = _Outline(revision) if revision else None
        return self._outlines[line_id, content_hash]


def _fault_of_call(chain: list[_Outline], item: Settings, name: str, called: _Outline | None, emits: bool) -> str:
    names = [*(outline.line_id for outline in chain), name]
    if name in names[:-1]:
        return f"A line cannot call itself: {' → '.join(names)}. Remove one of these calls."
    if len(chain) > MAX_CALL_DEPTH:
        return f"Calls are nested past the limit of {MAX_CALL_DEPTH}: {' → '.join(names)}. Remove one of them."
    if called is None:
        wanted = f'revision "{item["revision"]}"' if item.get("revision") else "published revision"
        return f'There is no {wanted} of a line "{name}". Import or publish it.'
    if unknown := [variable for variable in item.get("variables", {}) if variable not in called.variables]:
        return f'The line "{name}" has no variable "{unknown[0]}". Give it one, or take it out of the call.'
    is_source = component_type(item["type"]).family == "source"
    if is_source and called.takes_input:
        return f'"{name}" starts with an input source. Use a line call for it.'
    if not called.end and (is_source or (called.takes_input and emits)):
        return f'"{name}" has no ending point, so no record leaves it. Give it one.'
    return ""


def _placed(chain: list[_Outline], item: Settings, obstacle: Obstacle) -> Obstacle:
    within = f' of the called line "{chain[-1].line_id}"' if len(chain) > 1 else ""
    return Obstacle(f'Component "{item["id"]}"{within}: {obstacle.message}', obstacle.remedies)
