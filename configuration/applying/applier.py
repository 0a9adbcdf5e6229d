"""Makes every change in one transaction, and takes them all back unless all is well. A plan always takes them back.

So a plan predicts nothing: it has met every check that the apply will. Tasks, messages and the evaluation of checks
wait for the commit.
"""

from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from django.contrib.auth.models import User
from django.db import transaction

from collectorweb.audit import AuditKind, record
from collectorweb.audit.watching import compare_now
from collectorweb.declarations.wording import counted
from collectorweb.dependants import Dependant, all_dependants, noting_stops
from collectorweb.errors import Explained, Refused
from collectorweb.home import locked
from configuration.applying.outcome import Change, Leave, Mode, Objection, Outcome
from configuration.applying.secrets import secrets_for
from configuration.baselines import Baselines
from configuration.documents import Data, Invalid, invalid
from configuration.folder.naming import MARKER
from configuration.folder.reading import SetUp, SetUpFile, read_set_up
from configuration.kinds import KINDS
from configuration.kinds.base import SOMEONE, Kind, Step
from findings import evaluation
from lines.models.stored import lock_file


def apply_set_up(
    folders: Sequence[Path], leave: Collection[Leave] = (), publisher: User | None = None, mode: Mode = Mode.APPLY
) -> Outcome:
    """Raises `Refused` if a folder is no set-up. The first is the whole; others hold this installation's own."""
    set_up = read_set_up(folders)
    if Leave.REMOVE in leave and not (folders[0] / MARKER).is_file():
        raise Refused(f"{folders[0]} has no {MARKER}, so it may not be a whole set-up. --remove needs one.")
    outcome = Outcome(faults=set_up.faults, warnings=set_up.warnings)
    if outcome.faults:
        return outcome
    # A second apply waits here for as long as it takes, which it would not for the database.
    with locked(lock_file("set-up")), transaction.atomic():
        with evaluation.paused(), noting_stops() as stopped:
            applier = _Applier(set_up, Baselines(folders[0]), leave, publisher, outcome)
            applier.make_changes()
        if mode is not Mode.CHECK:
            outcome.faults += applier.missing_secrets
        if not outcome.faults:
            applier.weigh_stops(stopped)
        outcome.applied = mode is Mode.APPLY and not (outcome.faults or outcome.objections)
        if outcome.applied:
            applier.note_baseline()
            _announce(folders, leave, outcome.changes)
        else:
            transaction.set_rollback(True)
    return outcome


def _announce(folders: Sequence[Path], leave: Collection[Leave], changes: list[Change]) -> None:
    if changes:
        compare_now()  # So that the entries of the single things commit with them.
        flags = "".join(f" --{flag}" for flag in Leave if flag in leave)
        record(
            AuditKind.SETTING,
            "applied the set-up in",
            ", ".join(str(folder.resolve()).encode(errors="replace").decode() for folder in folders),
            changes=[(change.kind.title(change.name), "", change.verb) for change in changes],
            details=counted(len(changes), "change") + (f", with{flags}" if flags else ""),
        )
    if any(change.kind.affects_checks for change in changes):
        evaluation.evaluate_soon()


class _Applier:
    def __init__(
        self, set_up: SetUp, baselines: Baselines, leave: Collection[Leave], publisher: User | None, outcome: Outcome
    ) -> None:
        self._files = set_up.files
        self._baselines = baselines
        self._leave = leave
        self._publisher = publisher
        self._outcome = outcome
        self.missing_secrets: list[str] = []
        self._changing: set[str] = set()
        self._wanted: dict[str, dict[str, Data]] = {kind.key: {} for kind in KINDS}
        for file in self._files.values():
            self._wanted[file.kind.key][file.name] = file.document
        self._failed: set[Path] = set()
        self._stopped_before: set[str] = set()
        self._found_alike = 0

    def make_changes(self) -> None:
        files = [self._files[kind.key_of(name)] for kind in KINDS for name in kind.in_order(self._wanted[kind.key])]
        steps = [(file, step) for file in files if (step := self._step_for(file))]
        self._stopped_before = set(_what_cannot_run() if steps else ())
        for file, step in steps:
            self._attempt(file, file.kind.reserve, step)
        for file, step in steps:
            self._attempt(file, file.kind.write, step)
        if not self._outcome.faults:
            self._remove_the_rest()
        for file, step in steps:
            self._attempt(file, file.kind.finish, step)
            self._outcome.warnings += [f"{file.path}: {warning}" for warning in step.warnings]
        if self._outcome.changes and not self._outcome.faults:
            for file in files:
                self._require_as_in_file(file)
            self._outcome.faults += [fault for kind in KINDS for fault in kind.faults_of_the_unchanged(self._changing)]

    def weigh_stops(self, stopped: list[Dependant]) -> None:
        for dependant in stopped:
            self._object("This stops what runs now", Objection(str(dependant), Leave.ALLOW_STOPS))
        if self._changing:
            known = self._stopped_before | set(map(str, stopped))
            self._outcome.warnings += [sentence for sentence in _what_cannot_run() if sentence not in known]

    def note_baseline(self) -> None:
        digests = {key: file.kind.digest(file.wanted) for key, file in self._files.items() if file.wanted}
        self._baselines.note_applied(digests, {kind.key_of(name) for kind, name, _ in self._without_a_file()})

    def _step_for(self, file: SetUpFile) -> Step | None:
        """None if the thing is as its file says, or cannot be read."""
        kind, name, wanted = file.kind, file.name, file.wanted
        try:
            if (before := file.counterpart(self._files)) != wanted:
                _lock(kind, name)
                before = file.counterpart(self._files)
            secrets = secrets_for(kind, name, before, file.document, self._leave)
        except Explained as error:
            self._fail(file, error)
            return None
        self._found_alike += before is not None
        self.missing_secrets += file.faults(Invalid(secrets.missing)) if secrets.missing else []
        self._outcome.warnings += [f"{file.path}: {warning}" for warning in secrets.warnings]
        if before == wanted and not secrets.changes:
            return None
        for objection in secrets.objections:
            self._object(str(file.path), objection)
        if before != wanted:
            if not self._files_have_seen(kind, name, kind.present(name), wanted):
                self._weigh_edits(str(file.path), kind, name, before, wanted)
            if at_risk := kind.work_at_risk(name, file.document):
                self._object(str(file.path), Objection(at_risk, Leave.OVERWRITE))
        self._changing.add(kind.key_of(name))
        self._outcome.changes.append(Change(kind, name, before, file.document, secrets.changes))
        return Step(name, file.document, self._publisher, self._changing, before, secrets.values)

    def _files_have_seen(self, kind: Kind, name: str, stored: Data | None, wanted: Data | None) -> bool:
        states = [kind.digest(document) if document else None for document in (stored, wanted)]
        return self._baselines.files_have_seen(kind.key_of(name), *states)

    def _weigh_edits(self, place: str, kind: Kind, name: str, stored: Data | None, wanted: Data | None) -> None:
        if self._files_have_seen(kind, name, stored, wanted) or not (editor := kind.editor(name)):
            return
        deed = "removed" if stored is None else "edited" if wanted else "made or edited"
        by = "" if editor == SOMEONE else f" by {editor}"
        message = f"It was {deed} in the browser{by}, and the files do not have that. To keep it, run export_all."
        self._object(place, Objection(message, Leave.OVERWRITE))

    def _without_a_file(self) -> list[tuple[Kind, str, Data]]:
        return [
            (kind, name, document)
            for kind in reversed(KINDS)
            for name in sorted(set(kind.names()) - self._wanted[kind.key].keys())
            if (document := kind.present(name))
        ]

    def _remove_the_rest(self) -> None:
        staying, removed = self._without_a_file(), 0
        # One removal may clear the way for another, as a team's last connection does.
        while Leave.REMOVE in self._leave:
            count, staying = len(staying), [thing for thing in staying if not self._try_to_remove(*thing)]
            if count == len(staying):
                break
            removed += count - len(staying)
        for kind, name, _ in staying:
            if kind.is_removable(name) and Leave.REMOVE in self._leave:
                self._outcome.warnings.append(f"{_place_of(kind, name)} has no file, but stays. {kind.why_kept(name)}")
            elif kind.is_removable(name):
                self._outcome.without_a_file.append(kind.title(name))
        if removed > self._found_alike:
            message = f"It has a file for {counted(self._found_alike, 'thing')} here, and none for {removed:,}."
            self._object("This may be the wrong folder", Objection(message, Leave.REMOVE_MOST))

    def _try_to_remove(self, kind: Kind, name: str, document: Data) -> bool:
        if not kind.is_removable(name) or kind.why_kept(name):
            return False
        place = _place_of(kind, name)
        _lock(kind, name)
        self._weigh_edits(place, kind, name, document, None)
        step = Step(name, document, self._publisher, self._changing)
        try:
            with transaction.atomic():
                kind.remove(step)
        except Explained as error:
            self._outcome.faults.append(f"{place}: {error}")
        self._outcome.warnings += [f"{place}: {warning}" for warning in step.warnings]
        self._outcome.changes.append(Change(kind, name, document, None))
        return True

    def _require_as_in_file(self, file: SetUpFile) -> None:
        """Or the next apply would change it again, as when it names a line that this one archives."""
        stored, wanted = file.counterpart(self._files) or {}, file.wanted or {}
        if stored != wanted:
            setting = next(name for name in wanted | stored if wanted.get(name) != stored.get(name))
            message = f"This cannot hold together with the other files. {file.kind.conflict}"
            self._fail(file, invalid(message, *([setting] if stored else [])))

    def _attempt(self, file: SetUpFile, action: Callable[[Step], None], step: Step) -> None:
        if file.path not in self._failed:
            try:
                with transaction.atomic():
                    action(step)
            except Explained as error:
                self._fail(file, error)

    def _fail(self, file: SetUpFile, error: Explained) -> None:
        self._failed.add(file.path)
        self._outcome.faults += file.faults(error)

    def _object(self, place: str, objection: Objection) -> None:
        message = f"{place}: {objection.message}"
        if objection.leave in self._leave:
            self._outcome.warnings.append(message)
        else:
            self._outcome.objections.append(Objection(message, objection.leave))


def _what_cannot_run() -> list[str]:
    return [str(dependant) for dependant in all_dependants() if dependant.obstacles]


def _lock(kind: Kind, name: str) -> None:
    if (rows := kind.rows(name)) is not None:
        list(rows.select_for_update(no_key=True).values_list("pk"))


def _place_of(kind: Kind, name: str) -> str:
    """What a message starts with if there is no file to name."""
    title = kind.title(name)
    return title[0].upper() + title[1:]
