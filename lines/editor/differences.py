"""How two documents of a line differ: in its own settings, its script, each component and its transitions."""

from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Literal

from lines.components.document import Data, to_yaml

_CONTEXT_LINES = 3
_MOST_PAIRS = 10_000_000
"""Matching lines takes time for each pair of them."""


@dataclass(frozen=True)
class Difference:
    title: str
    before: list[str]
    after: list[str]

    @property
    def kind(self) -> Literal["added", "removed", "changed"]:
        return "changed" if self.before and self.after else "added" if self.after else "removed"

    def lines(self) -> Iterator[tuple[str, str]]:
        """Each line of text that differs or stands near one, after `removed`, `added`, `same` or `gap`."""
        if len(self.before) * len(self.after) > _MOST_PAIRS:
            yield "gap", "This is too long to compare here. Export both revisions to compare them."
            return
        groups = SequenceMatcher(None, self.before, self.after).get_grouped_opcodes(_CONTEXT_LINES)
        for number, group in enumerate(groups):
            if number:
                yield "gap", "⋯"
            for tag, start, end, new_start, new_end in group:
                yield from (("same" if tag == "equal" else "removed", text) for text in self.before[start:end])
                if tag != "equal":
                    yield from (("added", text) for text in self.after[new_start:new_end])


def differences(before: Data, after: Data) -> list[Difference]:
    """Places on the canvas are no difference."""
    old, new = _parts(before), _parts(after)
    found = (Difference(title, old.get(title, []), new.get(title, [])) for title in new | old)
    return [difference for difference in found if difference.before != difference.after]


def _parts(document: Data) -> dict[str, list[str]]:
    own = _without(document, "format", "id", "script", "components", "transitions", "notes")
    texts = {"Settings": to_yaml(own) if own else "", "Script": document.get("script", "")}
    for component in document.get("components", ()):
        name = component["id"]
        texts[f'Component "{name}"'] = to_yaml(_without(component, "id", "position"))
    texts["Transitions"] = "\n".join(map(_transition, document.get("transitions", ())))
    texts["Notes"] = "\n\n".join(note.get("text", "") for note in document.get("notes", ()))
    return {title: text.removesuffix("\n").split("\n") for title, text in texts.items() if text}


def _transition(transition: Data) -> str:
    settings = "".join(f", {name}: {value}" for name, value in _without(transition, "from", "to").items())
    return f"{transition['from']} → {transition['to']}{settings}"


def _without(data: Data, *names: str) -> Data:
    return {name: value for name, value in data.items() if name not in names}
