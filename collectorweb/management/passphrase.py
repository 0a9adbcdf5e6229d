"""How a command is given a passphrase. It is never an argument, which other users and the shell's history can see."""

import os
import sys
from argparse import ArgumentParser
from getpass import getpass
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from collectorweb.errors import Refused
from collectorweb.passphrases import require_long_enough

VARIABLE = "COLLECTOR_PASSPHRASE"
WAYS = f"Use --ask-passphrase, --passphrase-file or the variable {VARIABLE}."


def add_passphrase_arguments(parser: ArgumentParser) -> None:
    group = parser.add_mutually_exclusive_group()
    group.add_argument("--ask-passphrase", action="store_true", help="ask for the passphrase at the terminal")
    group.add_argument(
        "--passphrase-file", type=Path, metavar="FILE", help=f"take its first line; the default is ${VARIABLE}"
    )


def given_passphrase(options: dict[str, Any]) -> str:
    """Empty only if none was meant: a secret that failed to arrive must not leave a file in the clear."""
    if options["ask_passphrase"]:
        passphrase, place = _ask("Passphrase: "), "What you typed"
    elif options["passphrase_file"]:
        passphrase, place = _first_line(options["passphrase_file"]), "The first line of the passphrase file"
    elif VARIABLE in os.environ:
        passphrase, place = os.environ[VARIABLE], VARIABLE
    else:
        return ""
    if not passphrase:
        raise CommandError(f"{place} is empty, so nothing was done.")
    return passphrase


def new_passphrase(options: dict[str, Any]) -> str:
    if passphrase := given_passphrase(options):
        try:
            require_long_enough(passphrase)
        except Refused as error:
            raise CommandError(str(error)) from None
    if options["ask_passphrase"] and _ask("The same again: ") != passphrase:
        raise CommandError("The two passphrases differ, so nothing was done.")
    return passphrase


def _ask(prompt: str) -> str:
    if not sys.stdin.isatty():
        raise CommandError(f"There is no terminal to ask at. Use --passphrase-file or the variable {VARIABLE}.")
    return getpass(prompt)


def _first_line(path: Path) -> str:
    """The errors leave out the path, which may be the passphrase itself by mistake."""
    try:
        return Path(path).read_text("utf-8-sig").partition("\n")[0]
    except OSError as error:
        raise CommandError(f"The passphrase file cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise CommandError("The passphrase file is not UTF-8 text. Save it as that.") from None
