import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.contrib.auth.models import User
from django.core.management.base import CommandError

from collectorweb.declarations.wording import counted, listed
from collectorweb.errors import Explained
from collectorweb.management.base import HomeCommand
from configuration.applying.applier import apply_set_up
from configuration.applying.outcome import Leave, Mode, Outcome

DIFFERS = 3
NEEDS_LEAVE = 4

_FLAGS = {
    Leave.REMOVE: "remove what has no file: lines are archived, and checks switched off",
    Leave.REMOVE_MOST: "with --remove: even if that is more than stays",
    Leave.OVERWRITE: "overwrite edits that were made in the browser, and drafts",
    Leave.ALLOW_STOPS: "go on even if a line or schedule that can run now would stop",
    Leave.MOVE_SECRETS: "keep a secret although its server's address changes",
    Leave.REPLACE_SECRETS: "replace a stored secret by its variable's value, or drop one that no file refers to",
}


class Command(HomeCommand):
    help = (
        "Brings this installation to the set-up in a folder, all or nothing. "
        f"Exits with 1 on an error, and with {NEEDS_LEAVE} if it needs a flag to go on."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.allow_abbrev = False
        parser.add_argument("folder", type=Path, metavar="FOLDER")
        modes = parser.add_mutually_exclusive_group()
        modes.add_argument(
            "--plan", action="store_true", help=f"only show the difference, and exit with {DIFFERS} if there is one"
        )
        modes.add_argument("--check", action="store_true", help="only look for errors, which needs no secret")
        parser.add_argument(
            "--with",
            dest="own_folders",
            type=Path,
            action="append",
            default=[],
            metavar="FOLDER",
            help="this installation's own files, which take the place of FOLDER's for the same things",
        )
        parser.add_argument("--publisher", metavar="USER", help="publish lines with this user's grants and rights")
        for leave, text in _FLAGS.items():
            parser.add_argument(f"--{leave}", action="store_true", help=text)

    def handle(
        self, *args: Any, folder: Path, own_folders: list[Path], plan: bool, check: bool, **options: Any
    ) -> None:
        leave = {each for each in Leave if options[each.name.lower()]}
        mode = Mode.PLAN if plan else Mode.CHECK if check else Mode.APPLY
        try:
            outcome = apply_set_up([folder, *own_folders], leave, _publisher(options["publisher"]), mode)
        except Explained as error:
            raise CommandError(f"Nothing was changed. {error}") from None
        if check:
            outcome = Outcome(faults=outcome.faults, warnings=outcome.warnings)
        self._show(outcome)
        changes = counted(len(outcome.changes), "change")
        if outcome.faults:
            raise CommandError(f"Nothing was changed, because of {counted(len(outcome.faults), 'error')}.")
        if outcome.objections:
            flags = " ".join(dict.fromkeys(f"--{each.leave}" for each in outcome.objections))
            raise CommandError(f"Nothing was changed. To go on all the same, give {flags}.", returncode=NEEDS_LEAVE)
        if check:
            self.stdout.write("The files have no errors.")
        elif not outcome.changes:
            self.stdout.write("Nothing to change.")
        elif plan:
            self.stdout.write(f"The plan has {changes}. Nothing was changed yet.")
            sys.exit(DIFFERS)
        else:
            self.stdout.write(f"Applied {changes}.")

    def _show(self, outcome: Outcome) -> None:
        for change in outcome.changes:
            self.stdout.write("\n    ".join([str(change), *change.details()]))
        if outcome.without_a_file:
            self.stdout.write(
                f"These have no file, and stay unless you give --remove: {listed(outcome.without_a_file)}."
            )
        self.stdout.flush()
        for warning in outcome.warnings:
            self.stderr.write(f"Warning: {warning}", self.style.WARNING)
        for objection in outcome.objections:
            self.stderr.write(f"Warning: {objection.message} This needs --{objection.leave}.")
        for fault in outcome.faults:
            self.stderr.write(f"Error: {fault}")


def _publisher(name: str | None) -> User | None:
    if name is None:
        return None
    if user := User.objects.filter(username=name, is_active=True).first():
        return user
    raise CommandError(f'There is no active user "{name}". Name an editor as the publisher.')
