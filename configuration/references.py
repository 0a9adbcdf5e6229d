"""How a file refers to a secret that the installation stores: `secret:` and the name of an environment variable.

`apply` reads that variable where the secret is not stored yet. Its name follows from the secret's place and cannot be
chosen, so that no file can ask for the secret of another thing.
"""

import hashlib
import re

from collectorweb.declarations.base import Path

PREFIX = "secret:"


def variable_for(kind: str, name: str, place: str) -> str:
    """Such as CONNECTION_HR_DB__PASSWORD. `place` is as in `sign_in.token`."""
    owner = _as_variable(f"{kind}_{name}" if name else kind)
    if name and not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", name):  # hr.db and hr-db must not share a variable.
        owner += "_" + hashlib.sha256(name.encode()).hexdigest()[:6].upper()
    return f"{owner}__{_as_variable(place)}"


def path_of(place: str) -> Path:
    return tuple(int(step) if step.isdigit() else step for step in place.split("."))


def _as_variable(text: str) -> str:
    return "_".join(re.findall(r"[A-Za-z0-9]+", text)).upper()
