"""Which lines would fail since their author may not see what they read, as far as their last run tells."""

from functools import cached_property

from django.urls import reverse

from collectorweb.dependants import Obstacle, Remedy
from collectorweb.roles import Role
from collectorweb.sensitive.marks import hidden_from_author, marked_names
from collectorweb.sensitive.names import all_folded, is_among
from lines.models import Line

_GET_ONLY_WHAT_IS_SHOWN = ("ledger_source", "ledger_query")


class AuthorsWithoutTheRight:
    """Remembers whether anything is marked, so make a new one after a change."""

    def obstacles(self, line: Line) -> list[Obstacle]:
        if not (self._anything_is_marked and (revision := line.published)):
            return []
        if not (marks := all_folded(hidden_from_author(revision.author, revision.created_at))):
            return []
        others = {item["id"] for item in revision.document["components"] if item["type"] in _GET_ONLY_WHAT_IS_SHOWN}
        schemas = revision.runs.exclude(finished_at=None).exclude(schemas={}).values_list("schemas", flat=True).first()
        columns = (
            name for path, schema in (schemas or {}).items() if path not in others for name in schema["headings"]
        )
        if not (hidden := [name for name in columns if is_among(name, marks)]):
            return []
        message = (
            f'It reads the sensitive attribute "{hidden[0]}", which {revision.author}, who published it, may not see. '
            "An editor who may see it can take the line over, or an admin can give the right."
        )
        return [Obstacle(message, (Remedy("Take it over", reverse("line_take_over", args=[line.id]), Role.EDITOR),))]

    @cached_property
    def _anything_is_marked(self) -> bool:
        return bool(marked_names())
