"""Whose accounts are: links, matching rules and decisions."""

from typing import Any

from rest_framework import serializers, status
from rest_framework.response import Response

from collectorweb.api.endpoint import Input, Paging, operation, text_filter
from collectorweb.roles import Role
from ledger.api.endpoint import LedgerEndpoint, OnADay
from ledger.api.serializers import LinkSerializer, ReferenceSerializer, page_of
from ledger.owners import entries, log, queue
from ledger.owners.offers import offered_rules
from ledger.owners.previews import preview
from ledger.reading import Ledger
from ledger.rules import Comparison, RuleSet

_SEEN = "The `last_entry` of an earlier answer. The call is refused if someone has changed the same since."


def _key_field(**options: Any) -> serializers.CharField:
    return serializers.CharField(max_length=4000, trim_whitespace=False, **options)


class _Silo(Input):
    silo = _key_field()


class _SiloOnADay(_Silo, OnADay):
    pass


class _Entries(Paging, OnADay):
    silo = text_filter("The default is every silo.")
    search = text_filter("Text to look for, in any letter case.")


class _Accounts(_Entries):
    list = serializers.ChoiceField([*queue.LISTS], default="all", help_text="Only `queue` comes with suggestions.")


class MatchingRuleSerializer(Input):
    compare = serializers.ChoiceField([item.value for item in Comparison])
    account = _key_field(help_text="An attribute of the account.")
    identity = _key_field(help_text="An attribute of the person, or a pattern such as `{given_name:1}{surname}`.")
    identity_silo = _key_field(default="", allow_blank=True, help_text="The only silo whose people count.")


class RulesToTrySerializer(Input):
    rules = MatchingRuleSerializer(many=True)
    exempt_by = _key_field(default=RuleSet.exempt_by, allow_blank=True)
    exempt_values = serializers.ListField(
        child=_key_field(),
        default=list(RuleSet.exempt_values),
        help_text="An account with one of these in the attribute `exempt_by` needs no owner.",
    )


class RulesToSaveSerializer(RulesToTrySerializer):
    seen = serializers.IntegerField(required=False, min_value=0, max_value=2**31 - 1, help_text=_SEEN)


class SiloRulesSerializer(RulesToTrySerializer):
    saved_by = serializers.CharField(allow_null=True)
    saved_at = serializers.DateTimeField(allow_null=True)
    last_entry = serializers.IntegerField(help_text="The number of the newest rules or decision, in any silo.")


class RuleCountsSerializer(serializers.Serializer[Any]):
    rule = MatchingRuleSerializer()
    matched = serializers.IntegerField(help_text="After the loads, the decisions and the rules before it.")
    ambiguous = serializers.IntegerField(help_text="Accounts without an owner for which it fits several people.")
    agreeing = serializers.IntegerField(help_text="Accounts that have an owner already, whom it names too.")
    disagreeing = serializers.IntegerField(help_text="Those for which it names someone else.")


class RulesTriedSerializer(serializers.Serializer[Any]):
    rules = RuleCountsSerializer(many=True)
    accounts = serializers.IntegerField()
    by_load = serializers.IntegerField()
    by_rule = serializers.IntegerField()
    by_decision = serializers.IntegerField()
    exempt = serializers.IntegerField()
    unowned = serializers.IntegerField()
    leavers = serializers.IntegerField(help_text="Accounts that the rules give to people who have left.")
    reassigned = serializers.IntegerField(help_text="Accounts that would get another owner than they have.")
    released = serializers.IntegerField(help_text="Accounts that would lose theirs.")
    offered = MatchingRuleSerializer(many=True, help_text="Further rules that would match more accounts.")


class OwnerSuggestionSerializer(serializers.Serializer[Any]):
    person = ReferenceSerializer()
    has_left = serializers.BooleanField()
    reasons = serializers.ListField(child=serializers.CharField())


class AccountOwnerSerializer(LinkSerializer):
    account = ReferenceSerializer()
    suggestions = OwnerSuggestionSerializer(many=True)


class AccountOwnersSerializer(page_of(AccountOwnerSerializer)):  # type: ignore[misc]
    last_entry = serializers.IntegerField(help_text="The number of the newest rules or decision.")


class RecordNameSerializer(Input):
    silo = _key_field()
    id = _key_field()


class OwnerDecisionSerializer(Input):
    kind = serializers.ChoiceField([kind.value for kind in entries.DECISIONS])
    accounts = serializers.ListField(child=RecordNameSerializer(), min_length=1, max_length=entries.MOST_ACCOUNTS)
    owner = RecordNameSerializer(required=False, help_text="For a personal, service or shared account.")
    reason = serializers.CharField(default="", allow_blank=True, max_length=entries.LONGEST_REASON)
    seen = serializers.IntegerField(required=False, min_value=0, max_value=2**31 - 1, help_text=_SEEN)


class OwnerDecisionMadeSerializer(serializers.Serializer[Any]):
    accounts = serializers.IntegerField(help_text="How many it concerned. An undo passes over those with no decision.")
    last_entry = serializers.IntegerField()


class OwnerEntrySerializer(serializers.Serializer[Any]):
    number = serializers.IntegerField()
    at = serializers.DateTimeField()
    author = serializers.CharField()
    silo = serializers.CharField()
    kind = serializers.CharField(help_text="`rules`, or the kind of a decision.")
    rules = serializers.CharField(allow_null=True)
    accounts = ReferenceSerializer(many=True, source="records")
    owner = ReferenceSerializer(allow_null=True)
    reason = serializers.CharField(allow_null=True)


def _rules_of(ledger: Ledger, silo: str) -> Response:
    rule_set, saved = entries.rule_set_of(ledger, silo), ledger.rule_entries.get(silo)
    entries.check_rules(ledger, silo, rule_set)
    about = {"saved_by": saved and saved.author_name, "saved_at": saved and saved.at}
    return Response(SiloRulesSerializer(rule_set.to_data() | about | {"last_entry": ledger.last_owner_number}).data)


class Owners(LedgerEndpoint):
    @operation("list_account_owners", query=_Accounts, returns=AccountOwnersSerializer)
    def get(self) -> Response:
        """List accounts with their owners and how each link was made, or the queue with its suggestions"""
        name = self.query["list"]
        rows = queue.accounts_in(self.ledger, name, self.query["silo"], self.query["search"], suggest=name == "queue")
        return self.answer(rows, AccountOwnerSerializer, last_entry=self.ledger.last_owner_number)


class Rules(LedgerEndpoint):
    @operation("get_matching_rules", query=_SiloOnADay, returns=SiloRulesSerializer)
    def get(self) -> Response:
        """Get a silo's matching rules"""
        return _rules_of(self.ledger, self.query["silo"])

    @operation(
        "save_matching_rules",
        Role.EDITOR,
        query=_Silo,
        body=RulesToSaveSerializer,
        in_any_team=True,
        returns=SiloRulesSerializer,
    )
    def put(self) -> Response:
        """Replace a silo's matching rules"""
        entries.save_rules(self.user, {self.query["silo"]: RuleSet.from_data(self.body)}, self.body.get("seen"))
        return _rules_of(Ledger.at(), self.query["silo"])


class Preview(LedgerEndpoint):
    @operation(
        "try_matching_rules",
        Role.EDITOR,
        query=_Silo,
        body=RulesToTrySerializer,
        in_any_team=True,
        returns=RulesTriedSerializer,
    )
    def post(self) -> Response:
        """Count what some rules would match, and get further ones that suit the silo

        It stores nothing.
        """
        silo, rule_set = self.query["silo"], RuleSet.from_data(self.body)
        entries.check_rules(self.ledger, silo, rule_set)
        tried, offered = preview(self.ledger, silo, rule_set), offered_rules(self.ledger, silo, rule_set)
        return Response(RulesTriedSerializer(vars(tried) | {"offered": offered}).data)


class Decisions(LedgerEndpoint):
    @operation(
        "decide_on_owners",
        Role.REVIEWER,
        body=OwnerDecisionSerializer,
        in_any_team=True,
        returns={201: OwnerDecisionMadeSerializer},
    )
    def post(self) -> Response:
        """Decide whose some accounts are, or undo the decisions on them"""
        body = self.body
        accounts = [entries.Named(**account) for account in body["accounts"]]
        owner = entries.Named(**body["owner"]) if "owner" in body else None
        made = entries.decide(
            self.user, [entries.Decision(body["kind"], accounts, owner, body["reason"])], body.get("seen")
        )
        count = sum(len(entry.accounts) for entry in made)
        return Response({"accounts": count, "last_entry": made[-1].number}, status.HTTP_201_CREATED)


class Log(LedgerEndpoint):
    @operation("list_owner_entries", query=_Entries, returns=page_of(OwnerEntrySerializer))
    def get(self) -> Response:
        """List the rules that were saved and the decisions that were made, newest first"""
        return self.answer(log.entries(self.ledger, self.query["silo"], self.query["search"]), OwnerEntrySerializer)
