"""Kinds of setting that several packages have."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field

from collectorweb.declarations.fields import Filled


def _absolute(path: str) -> str:
    if "\0" in path or not Path(path).is_absolute():
        raise ValueError("Give the whole path on the server, starting with /.")
    return path


ServerPath = Annotated[str, Filled, AfterValidator(_absolute)]
Seconds = Annotated[int, Field(ge=1, le=86_400)]


def refuse_repeats(names: Iterable[str]) -> None:
    seen = set()
    for name in names:
        if name.casefold() in seen:
            raise ValueError(f'Two tables are named "{name}". Give each a name of its own.')
        seen.add(name.casefold())
