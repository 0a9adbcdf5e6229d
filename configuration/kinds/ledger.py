"""What editors set in the ledger: each silo's matching rules, and saved queries."""

from collections.abc import Iterable
from typing import Annotated

from django.db.models import QuerySet
from django.utils import timezone
from pydantic import Field, StringConstraints, ValidationInfo, field_validator

from collectorweb.declarations.base import Declaration
from collectorweb.declarations.fields import Filled, ViewQuery
from collectorweb.errors import Refused
from configuration.documents import FORMAT, Data, Document, canonical, invalid
from configuration.kinds.base import Kind, Step
from ledger.asking.confined import QueryFault
from ledger.asking.statements import checked
from ledger.concepts import Concept
from ledger.models import OwnerEntry, SavedQuery
from ledger.owners.entries import MOST_EXEMPT_VALUES, check_rules, store_rules
from ledger.queries.records import NotInLedger
from ledger.reading import Ledger
from ledger.rules import MOST_RULES, Comparison, Rule, RuleSet


class RuleSettings(Declaration, title="Matching rule"):
    """What an account and its person have in common."""

    account: Annotated[str, Filled]
    """An attribute of the account."""
    compare: Comparison
    """How the two are compared."""
    identity: Annotated[str, Filled]
    """An attribute of the person, or a pattern such as {given_name:1}{surname}."""
    identity_silo: str = ""
    """The only silo whose people count. If empty, all do."""

    @field_validator("identity")
    @classmethod
    def _fits_the_comparison(cls, identity: str, info: ValidationInfo) -> str:
        compare = info.data.get("compare", Comparison.PATTERN)
        if "{" in identity and compare is not Comparison.PATTERN:
            raise ValueError("That looks like a pattern. Set `compare` to pattern.")
        try:
            Rule(info.data.get("compare", Comparison.TEXT), "", identity).attributes(Concept.IDENTITY)
        except Refused as error:
            raise ValueError(str(error)) from None
        return identity


class MatchingFile(Document, title="Matching rules"):
    """How the accounts of one silo find their people."""

    silo: Annotated[str, Filled]
    """The silo of the accounts."""
    rules: list[RuleSettings] = Field([], max_length=MOST_RULES)
    """The first that fits exactly one person links the account."""
    exempt_by: str = RuleSet.exempt_by
    """The attribute that tells which accounts need no owner."""
    exempt_values: list[str] = Field(list(RuleSet.exempt_values), max_length=MOST_EXEMPT_VALUES)
    """An account with one of these needs no owner."""

    @field_validator("rules")
    @classmethod
    def _differ(cls, rules: list[RuleSettings]) -> list[RuleSettings]:
        if len(set(rules)) < len(rules):
            raise ValueError("A rule repeats an earlier one. Remove it.")
        return rules

    @field_validator("exempt_values")
    @classmethod
    def _have_no_comma(cls, values: list[str]) -> list[str]:
        if any("," in value for value in values):
            raise ValueError("A value that needs no owner cannot have a comma. Let the line set an attribute.")
        return values


class MatchingRules(Kind):
    key = "matching-rules"
    label = "Matching rules"
    noun = "the matching rules of"
    folder = "matching-rules"
    name_setting = "silo"
    declaration = MatchingFile
    models = ("ledger.OwnerEntry",)
    removal = "Clear"

    def names(self) -> Iterable[str]:
        return set(_rule_entries().values_list("silo", flat=True))

    def stored(self, name: str) -> Data | None:
        if (entry := _rule_entries().filter(silo=name).last()) is None:
            return None
        found = entry.rule_set
        rules = [RuleSettings.model_construct(**vars(rule)) for rule in found.rules]
        exempt: Data = {"exempt_by": found.exempt_by, "exempt_values": list(found.exempt_values)}
        return dict(canonical(MatchingFile.model_construct(None, format=FORMAT, silo=name, rules=rules, **exempt)))

    def is_blank(self, document: Data) -> bool:
        return document.keys() == {"format", "silo"}

    def editor(self, name: str) -> str:
        entry = _rule_entries().filter(silo=name).last()
        return str(entry.author or "") if entry else ""

    def write(self, step: Step) -> None:
        rule_set, ledger = RuleSet.from_data({"rules": []} | step.document), Ledger.at()
        try:
            if ledger.loads:
                check_rules(ledger, step.name, rule_set)
        except (Refused, NotInLedger) as doubt:  # The load that brings the attribute may come with these files.
            step.warnings.append(f"{doubt} Until a load changes that, no account is matched by it.")
        store_rules(None, {step.name: rule_set})

    def remove(self, step: Step) -> None:
        store_rules(None, {step.name: RuleSet()})


def _rule_entries() -> QuerySet[OwnerEntry]:
    return OwnerEntry.objects.filter(kind=OwnerEntry.Kind.RULES)


class QueryFile(Document, title="Saved query"):
    """A question that everyone who reads the ledger can run."""

    name: Annotated[str, Filled, StringConstraints(max_length=100)]
    """What the list of queries calls it."""
    description: Annotated[str, StringConstraints(max_length=500)] = ""
    """What it answers."""
    sql: Annotated[ViewQuery, Filled]
    """One SELECT on the ledger's views."""


class SavedQueries(Kind):
    key = "query"
    label = "Saved queries"
    noun = "saved query"
    folder = "queries"
    declaration = QueryFile
    models = ("ledger.SavedQuery",)

    def names(self) -> Iterable[str]:
        return SavedQuery.objects.values_list("name", flat=True)

    def rows(self, name: str) -> QuerySet[SavedQuery]:
        return SavedQuery.objects.filter(name=name)

    def stored(self, name: str) -> Data | None:
        found = self.rows(name).values("name", "description", "sql").first()
        return canonical(QueryFile.model_construct(None, format=FORMAT, **found)) if found else None

    def read(self, data: Data) -> Data:
        document = super().read(data)
        try:
            checked(document["sql"])
        except QueryFault as error:
            raise invalid(str(error), "sql") from None
        return document

    def write(self, step: Step) -> None:
        query = self.rows(step.name).first() or SavedQuery(name=step.name, version=0)
        query.description, query.sql = step.document.get("description", ""), step.document["sql"]
        query.version, query.saved_at = query.version + 1, timezone.now()
        query.save()

    def remove(self, step: Step) -> None:
        self.rows(step.name).delete()
