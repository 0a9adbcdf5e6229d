from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import ClassVar, Literal

import pyarrow.compute as pc

from lines.plugin_api import Attribute, Batch, Filter, Problem, Processor, Schema, Step, Type, fields


class AccountKind(Filter, title="Unix account kind"):
    """Adds the attribute `kind`, which is `person` or `system`, by an account's user id."""

    type: Literal["unix_account_kind"]
    uid: fields.AttributeName = "uid"
    """The attribute that holds the user id, as a Number."""
    first_person: int = 1000
    """The lowest user id that people get."""

    tabs: ClassVar = {"Accounts": ["uid", "first_person"]}
    icon: ClassVar = "person-gear"
    palette_group: ClassVar = "Unix"

    def schema_after(self, step: Step) -> Schema:
        return step.incoming.put(Attribute("kind"))

    def problems(self, step: Step) -> Iterator[Problem]:
        yield from step.incoming.lacks(self.uid, "uid")
        uid = step.incoming[self.uid]
        if self.uid in step.incoming and (uid.type is not Type.NUMBER or uid.multivalued):
            yield Problem(f'"{self.uid}" must be one Number. Declare it so in the source.', ("uid",))

    def start(self, step: Step) -> Processor:
        return _Labeller(self)


@dataclass
class _Labeller(Processor):
    settings: AccountKind

    def write(self, batch: Batch) -> Iterable[Batch]:
        is_person = pc.greater_equal(batch[self.settings.uid], self.settings.first_person)
        return [batch.put("kind", pc.if_else(is_person, "person", "system"))]
