"""The attributes whose values only people with the right may see."""

from typing import Annotated

from django.db.models import QuerySet
from pydantic import Field, StringConstraints

from collectorweb.declarations.base import Declaration
from collectorweb.declarations.wording import listed
from collectorweb.errors import Refused
from collectorweb.models.sensitive import SensitiveAttribute
from collectorweb.sensitive.marks import MOST_MARKS, mark, marks, unmark
from collectorweb.sensitive.names import folded
from configuration.documents import FORMAT, Data, Document, canonical, invalid, validated
from configuration.kinds.base import Kind, Step

_Text = Annotated[str, StringConstraints(strip_whitespace=True)]


class AttributeSettings(Declaration, title="Sensitive attribute"):
    name: _Text
    """The attribute's name. Letter case, spaces and punctuation do not count."""
    reason: _Text = ""
    """Why it is sensitive."""


class SensitiveFile(Document, title="Sensitive attributes"):
    """People without the right see that these changed, but not their values."""

    attributes: list[AttributeSettings] = Field([], max_length=MOST_MARKS)
    """All that there are. Their order does not count."""


class SensitiveAttributes(Kind):
    key = "sensitive"
    label = "Sensitive attributes"
    noun = "the sensitive attributes"
    declaration = SensitiveFile
    models = ("collectorweb.SensitiveAttribute",)
    removal = "Clear"

    def rows(self, name: str) -> QuerySet[SensitiveAttribute]:
        return marks()

    def stored(self, name: str) -> Data:
        return self.read({"format": FORMAT, "attributes": list(marks().values("name", "reason"))})

    def is_blank(self, document: Data) -> bool:
        return not document["attributes"]

    def read(self, data: Data) -> Data:
        found: dict[str, AttributeSettings] = {}
        for place, attribute in enumerate(validated(SensitiveFile, data).attributes):
            if (first := found.setdefault(folded(attribute.name), attribute)) is not attribute:
                raise invalid(f'This is the same as "{first.name}". Remove one.', "attributes", place)
        return {"format": FORMAT, "attributes": canonical([found[key] for key in sorted(found)])}

    def write(self, step: Step) -> None:
        wanted = {folded(attribute["name"]): attribute for attribute in step.document["attributes"]}
        if unmarked := [each.name for each in marks() if folded(each.name) not in wanted]:
            step.warnings.append(f"Everyone with a role can now see the values of {listed(unmarked)}.")
        for name in unmarked:
            unmark(name)
        for attribute in wanted.values():
            try:
                mark(**attribute)
            except Refused as error:
                raise invalid(f"{attribute['name']!r}: {error}", "attributes") from None

    def remove(self, step: Step) -> None:
        step.document = {"attributes": []}
        self.write(step)
