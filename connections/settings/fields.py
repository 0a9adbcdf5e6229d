"""Kinds of setting that several packages have."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field

from collectorweb.declarations.fields import Filled, LongText
from connections.formats.decoding import check_encoding
from connections.formats.records import FormatError

HOST = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_.-]*|[0-9A-Fa-f]*:[0-9A-Fa-f]*:[0-9A-Fa-f:.]*")


def _absolute(path: str) -> str:
    if "\0" in path or not Path(path).is_absolute():
        raise ValueError("Give the whole path on the server, starting with /.")
    return path


def _without_a_key(text: str) -> str:
    if "PRIVATE KEY" in text:
        raise ValueError("This holds a private key, and the setting is not kept secret. Give only the certificate.")
    return text


def _known_encoding(encoding: str) -> str:
    try:
        check_encoding(encoding or "utf-8")
    except FormatError as error:
        raise ValueError(str(error)) from None
    return encoding


Encoding = Annotated[str, AfterValidator(_known_encoding)]
Certificate = Annotated[LongText, AfterValidator(_without_a_key)]
ServerPath = Annotated[str, Filled, AfterValidator(_absolute)]
Seconds = Annotated[int, Field(ge=1, le=86_400)]


def refuse_repeats(names: Iterable[str], things: str = "tables") -> None:
    seen = set()
    for name in names:
        if name.casefold() in seen:
            raise ValueError(f'Two {things} are named "{name}". Give each a name of its own.')
        seen.add(name.casefold())
