from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from lines.management.reference import reference_page


class Command(BaseCommand):
    help = "Writes the component reference from the declarations."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", nargs="?", type=Path, default=Path("docs/components.md"), metavar="FILE.md")
        parser.add_argument("--check", action="store_true", help="write nothing, and fail if the file is out of date")

    def handle(self, *args: Any, file: Path, check: bool, **options: Any) -> None:
        page = reference_page()
        try:
            if not check:
                file.write_text(page, "utf-8")
            elif file.read_text("utf-8") != page:
                raise CommandError(f"{file} is out of date. Run manage.py write_reference.")
        except OSError as error:
            raise CommandError(
                f"{file}: {error.strerror}. Name the file, or run this in the project's folder."
            ) from None
