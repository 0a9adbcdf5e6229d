"""How two versions of a check differ, and how two people's changes to one go together."""

from collections.abc import Mapping
from typing import Any

from findings.declaration import CheckDefinition
from lines.components.document import to_yaml
from lines.editor.differences import Difference

Data = Mapping[str, Any]


def differences(before: CheckDefinition | None, after: CheckDefinition) -> list[Difference]:
    old, new = _parts(before) if before else {}, _parts(after)
    found = (Difference(title, old.get(title, []), lines) for title, lines in new.items())
    return [difference for difference in found if difference.before != difference.after]


def _parts(definition: CheckDefinition) -> dict[str, list[str]]:
    settings = {name: value for name, value in definition.to_data().items() if name not in ("format", "id", "sql")}
    return {"Settings": to_yaml(settings).splitlines(), "Query": definition.sql.splitlines()}


def changed_settings(before: Data, after: Data) -> list[str]:
    return [name for name in {**before, **after} if before.get(name) != after.get(name)]


def merged(seen: Data, mine: Data, theirs: Data) -> tuple[dict[str, Any], list[str]]:
    """Their version with each setting that I changed, and the settings that we both changed, in different ways."""
    my_changes = changed_settings(seen, mine)
    together = {name: value for name, value in theirs.items() if name not in my_changes}
    together |= {name: mine[name] for name in my_changes if name in mine}
    clashes = [
        name for name in changed_settings(seen, theirs) if name in my_changes and mine.get(name) != theirs.get(name)
    ]
    return together, clashes
