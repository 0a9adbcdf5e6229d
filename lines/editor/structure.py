"""What can be told of a draft's shape from its plain data, however incomplete its settings are."""

import re
import secrets
from collections.abc import Container, Iterator, Mapping
from itertools import count

from collectorweb.declarations.fields import Kind
from collectorweb.errors import Refused
from collectorweb.forms.shapes import Text, variant_of
from collectorweb.forms.values import pairs_in
from lines.components import REGISTRY, component_type
from lines.components.document import Data

_STEM_CHARACTERS = 60


def component_in(document: Data, name: str) -> Data:
    found: Data | None = next((item for item in document["components"] if item["id"] == name), None)
    if found is None:
        raise Refused(f'There is no component "{name}". Reload the page.')
    return found


def note_in(document: Data, name: str) -> Data:
    found: Data | None = next((item for item in document.get("notes", ()) if item["id"] == name), None)
    if found is None:
        raise Refused("There is no such note. Reload the page.")
    return found


def transition_in(document: Data, index: int) -> Data:
    if not 0 <= index < len(document["transitions"]):
        raise Refused("There is no such transition. Reload the page.")
    found: Data = document["transitions"][index]
    return found


def free_id(wanted: str, taken: Container[str]) -> str:
    numbered = (f"{wanted[:_STEM_CHARACTERS].rstrip('0123456789')}{number}" for number in count(2))
    return next(name for name in numbered if name not in taken) if wanted in taken else wanted


def new_note_id() -> str:
    """It is random, so that the notes which two people add at once stay two."""
    return f"note-{secrets.token_hex(3)}"


def is_source(document: Data, component: Data) -> bool:
    if component["type"] not in REGISTRY:  # Its plug-in is gone, so only its place can tell.
        return all(transition["to"] != component["id"] for transition in document["transitions"])
    return component_type(component["type"]).family == "source"


def takes_secondary(component: Data) -> bool:
    return component_type(component["type"]).takes_secondary


def is_secondary(document: Data, transition: Data) -> bool:
    return bool(component_in(document, transition["to"]).get("secondary") == transition["from"])


def upstream(document: Data, name: str, *, secondary: bool = True) -> set[str]:
    """A component, and all whose records can reach it."""
    origins: dict[str, list[str]] = {}
    for transition in document["transitions"]:
        if secondary or not is_secondary(document, transition):
            origins.setdefault(transition["to"], []).append(transition["from"])
    found, pending = set(), [name]
    while pending:
        if (current := pending.pop()) not in found:
            found.add(current)
            pending += origins.get(current, ())
    return found


def source_behind(document: Data, name: str) -> str:
    """The source whose records enter a component, if one does."""
    behind = upstream(document, name, secondary=False)
    sources = [item["id"] for item in document["components"] if item["id"] in behind and is_source(document, item)]
    return str(document["start"] if document.get("start") in sources else next(iter(sources), ""))


def variables_of(document: Data) -> dict[str, str]:
    """While a name is there twice, they are held as pairs."""
    return {name: value for name, value in pairs_in(document.get("variables")) or () if isinstance(value, str)}


def path_of(source: Data, document: Data, server_variables: Mapping[str, str]) -> str:
    """A file source's path, with its plain variables filled in."""
    variables = variables_of(document) | dict(server_variables)
    path = re.sub(r"\{config\.(\w+)\}", lambda found: variables.get(found[1], found[0]), str(source.get("path", "")))
    return path.removeprefix("./")


def references(document: Data) -> Iterator[tuple[Data, str]]:
    """Each place that may hold a component's id: the settings that it is in, and its key."""
    yield from ((document, point) for point in ("start", "end"))
    yield from ((transition, end) for transition in document["transitions"] for end in ("from", "to"))
    for component in document["components"]:
        for key, member in variant_of(component_type(component["type"])).members.items():
            if isinstance(member.shape, Text) and member.shape.kind is Kind.COMPONENT:
                yield component, key
