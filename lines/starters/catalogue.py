"""Finds the starters in the packages that the apps have registered. It needs no database."""

import json
import re
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import yaml

from collectorweb import registry
from collectorweb.declarations.wording import did_you_mean, listed
from collectorweb.errors import Refused
from lines.starters.about import About

_ABOUT = ".about.yaml"


@dataclass(frozen=True)
class Starter:
    name: str
    text: str
    """The line file, with its comments."""
    about: About
    cases: str = ""
    """The file of its cases, if it has any."""

    def text_for(self, line_id: str = "", connection: str = "") -> str:
        """The line file under another id, or for another connection. Both must be valid identifiers."""
        text = self.text
        if line_id:
            text = re.sub(r"^id: .*$", f"id: {json.dumps(line_id)}", text, count=1, flags=re.MULTILINE)
        if connection and self.about.connection:
            written = re.escape(self.about.connection.identifier)
            text = re.sub(rf"(?<=\bconnection: ){written}(?![\w.-])|(?<=\btable: ){written}(?=_)", connection, text)
        return text

    def cases_for(self, line_id: str = "") -> str:
        return re.sub(r"^line: .*$", f"line: {json.dumps(line_id or self.name)}", self.cases, count=1, flags=re.M)


def starters() -> list[Starter]:
    found = [starter for package in registry.starter_packages for starter in _starters_in(package)]
    return sorted(found, key=lambda starter: (starter.about.order, starter.name))


def find_starter(name: str) -> Starter:
    """Raises `Refused`."""
    by_name = {starter.name: starter for starter in starters()}
    if name not in by_name:
        hint = did_you_mean(name, by_name) or f" The starters are {listed(by_name, len(by_name))}."
        raise Refused(f'There is no starter "{name}".{hint}')
    return by_name[name]


@cache
def _starters_in(package: str) -> list[Starter]:
    folder, found = files(package), []
    for file in folder.iterdir():
        if file.name.endswith(_ABOUT):
            name = file.name.removesuffix(_ABOUT)
            about = About.model_validate(yaml.safe_load(file.read_text("utf-8")))
            text, cases = (folder / f"{name}.yaml").read_text("utf-8"), folder / f"{name}.cases.yaml"
            found.append(Starter(name, text, about, cases.read_text("utf-8") if cases.is_file() else ""))
    return found
