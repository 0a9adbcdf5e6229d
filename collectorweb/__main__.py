"""The `collectorweb` command."""

import os
import re
import sys

import django
from django.core.management import execute_from_command_line

from collectorweb.startup import do_without_huge_pages, exit_after, prepare_for_a_run


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "collectorweb.settings")
    do_without_huge_pages()
    if sys.argv[1:2] in (["run_line"], ["explain_record"], ["replay_line"], ["approve_plan"], ["apply_plan"]):
        exit_after(_execute_for_a_run)
    arguments = sys.argv
    if arguments[1:2] == ["import_connections"]:
        # Django would take --settings for the name of its settings module, before any command sees it.
        arguments = [re.sub(r"^--settings(?==|$)", "--agent-settings", argument) for argument in arguments]
    if arguments[1:2] in (["changepassword"], ["createsuperuser"]):
        _execute_audited(arguments)
    else:
        execute_from_command_line(arguments)


def _execute_for_a_run() -> None:
    prepare_for_a_run()
    execute_from_command_line(sys.argv)


def _execute_audited(arguments: list[str]) -> None:
    """For those of Django's own commands that change users."""
    django.setup()
    from collectorweb.audit.commands import audited_command

    with audited_command(arguments[1], {"username": arguments[-1] if arguments[2:] else ""}):
        execute_from_command_line(arguments)


if __name__ == "__main__":
    main()
