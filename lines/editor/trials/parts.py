"""The parts of an unfinished draft that can run, so that one mistake does not hide the records before it."""

from collections.abc import Iterable
from dataclasses import dataclass

from lines.components.document import Data
from lines.editor.structure import is_secondary, is_source


@dataclass(frozen=True)
class Part:
    document: Data
    indexes: list[int]
    """For each of its transitions, the index in the draft."""
    stand_ins: frozenset[str] = frozenset()
    """The faulty components, which take their records and do nothing with them."""

    @classmethod
    def whole(cls, document: Data) -> "Part":
        return cls(document, list(range(len(document["transitions"]))))

    @classmethod
    def of_source(cls, document: Data, source: Data) -> "Part":
        return cls(document | {"start": source["id"], "end": "", "components": [source], "transitions": []}, [])

    def subject_in_draft(self, subject: str) -> str:
        kind, _, key = subject.partition(":")
        return f"transition:{self.indexes[int(key)]}" if kind == "transition" else subject

    def before(self, subjects: Iterable[str]) -> "Part | None":
        """Without these faulty components and transitions, and all that follows them. None if no less is left."""
        document, subjects = self.document, set(subjects)
        components = {item["id"]: item for item in document["components"]}
        transitions = document["transitions"]
        faulty = {name for name in components if f"component:{name}" in subjects}
        cut = [item for index, item in enumerate(transitions) if f"transition:{index}" in subjects]
        # Without one of their transitions, these would send its records along the next.
        choosers = {item["from"] for item in cut if components[item["from"]].get("follow_one_link")}
        cut += [item for item in transitions if item["from"] in faulty | choosers]
        gone = {name for name in faulty if is_source(document, components[name])}
        pending = [item["to"] for item in cut]
        while pending:
            if (name := pending.pop()) not in gone:
                gone.add(name)
                pending += [item["to"] for item in transitions if item["from"] == name]
        start = document.get("start")
        if start not in components or start in gone:
            return None
        kept = [
            index
            for index, item in enumerate(transitions)
            if not gone & {item["from"], item["to"]} and not (item["to"] in faulty and is_secondary(document, item))
        ]
        rest = [{"id": name, "type": "route"} if name in faulty else item for name, item in components.items()]
        smaller = document | {
            "components": [item for item in rest if item["id"] not in gone],
            "transitions": [transitions[index] for index in kept],
            "end": "" if document.get("end") in gone else document.get("end", ""),
        }
        if smaller == {"end": ""} | document:
            return None
        return Part(smaller, [self.indexes[index] for index in kept], self.stand_ins | faulty)
