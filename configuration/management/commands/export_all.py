from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from collectorweb.declarations.wording import counted, listed
from collectorweb.errors import Explained
from collectorweb.home import locked
from collectorweb.management.base import HomeCommand
from configuration.baselines import note_exported
from configuration.folder.exporting import digests_of, exported_things
from configuration.folder.writing import write_export
from lines.models import Line
from lines.models.stored import lock_file
from lines.runs.publishing import has_unpublished_changes


class Command(HomeCommand):
    help = (
        "Writes the set-up as YAML files, without any secret. Over an earlier export, it drops those of what is gone."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path, metavar="FOLDER")

    def handle(self, *args: Any, folder: Path, **options: Any) -> None:
        with locked(lock_file("set-up")):
            try:
                things = exported_things()
                written = write_export(folder, things)
            except Explained as error:
                raise CommandError(f"Nothing was exported.\n{error}") from None
            note_exported(folder, digests_of(things))
        for place in written.removed:
            self.stdout.write(f"Removed {folder / place}")
        changed = len({thing.path for thing in things} & set(written.changed))
        self.stdout.write(f"{folder} has {counted(len(things), 'file')} of the set-up, {changed:,} new or changed.")
        warnings = written.warnings + [
            f"{folder / thing.path} cannot be applied elsewhere as it is. {fault}"
            for thing in things
            if (fault := thing.fault())
        ]
        if drafts := [line.pk for line in Line.objects.filter(archived=False) if has_unpublished_changes(line)]:
            warnings.append(f"Drafts are left out. These lines have changes that are not published: {listed(drafts)}.")
        for warning in warnings:
            self.stderr.write(f"Warning: {warning}", self.style.WARNING)
