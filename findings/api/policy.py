"""The marks on privileged access, and the rules on separation of duties."""

from typing import Any

from django.http import Http404, HttpResponseBase
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.response import Response

from collectorweb.api.endpoint import Endpoint, Input, Paging, operation
from collectorweb.api.uploads import Upload
from collectorweb.roles import Role
from findings import marks, rules
from findings.api.reading import SHEETS
from findings.models import Mark
from findings.reports.rules import exported
from ledger.concepts import HELD
from ledger.reading import Ledger
from lines.views.reports.downloads import FORMATS


class NewMarkSerializer(Input):
    concept = serializers.ChoiceField([concept.value for concept in HELD])
    silo = serializers.CharField(trim_whitespace=False)
    record_id = serializers.CharField(trim_whitespace=False)
    reason = serializers.CharField(default="", allow_blank=True, max_length=marks.MAX_REASON_CHARACTERS)


class MarkSerializer(NewMarkSerializer):
    id = serializers.IntegerField()
    name = serializers.CharField(allow_blank=True)
    author = serializers.CharField(allow_null=True)
    created_at = serializers.DateTimeField()


def _cell(help_text: str) -> serializers.CharField:
    return serializers.CharField(default="", allow_blank=True, help_text=help_text)


class RuleRowSerializer(Input):
    rule = serializers.CharField(help_text="A person breaks a rule if they hold something of each of its sides.")
    side = _cell("A row without one is a side of its own.")
    access = serializers.CharField(help_text="The id or name of a group or permission.")
    kind = _cell("`group` or `permission`, if the name could be either.")
    silo = _cell("If the name is in several.")
    severity = _cell("The default is that of the check.")
    reason = _cell("Why these must be kept apart.")


class RuleTableSerializer(serializers.Serializer[Any]):
    version = serializers.IntegerField(help_text="0 if there has been no table yet.")
    rows = RuleRowSerializer(many=True)
    unknown = RuleRowSerializer(
        many=True, help_text="Those whose access the ledger lacks. With any, nothing is checked."
    )


class _Replacing(Input):
    seen = serializers.IntegerField(
        default=None, min_value=0, max_value=2**63 - 1, help_text="Replace the table only if it still has this version."
    )


class NewRuleTableSerializer(_Replacing):
    rows = RuleRowSerializer(many=True)


class RuleFileSerializer(_Replacing):
    file = Upload(help_text="CSV or Excel.")


class _Format(Input):
    format = serializers.ChoiceField(FORMATS, default="csv")


class Marks(Endpoint):
    @operation("list_privileged", query=Paging, returns=MarkSerializer(many=True), tag="checks")
    def get(self) -> Response:
        """List the groups and permissions that are marked as privileged"""
        return self.page(marks.current().select_related("author"), MarkSerializer)

    @operation(
        "mark_privileged",
        Role.EDITOR,
        body=NewMarkSerializer,
        returns={201: MarkSerializer},
        tag="checks",
        in_any_team=True,
    )
    def post(self) -> Response:
        """Mark a group or permission as privileged"""
        return Response(MarkSerializer(marks.mark(self.user, **self.body)).data, 201)


class OneMark(Endpoint):
    @operation("unmark_privileged", Role.EDITOR, returns={204: None}, tag="checks", in_any_team=True)
    def delete(self, pk: int) -> Response:
        """Take a mark off"""
        if not (mark := Mark.objects.filter(pk=pk).first()):
            raise Http404(f"There is no mark {pk}.")
        marks.unmark(self.user, mark)
        return Response(status=204)


def _table() -> Response:
    table = rules.current()
    rows = table.rows if table else []
    unknown = rules.unknown(Ledger.at(), rows) if rows else []
    return Response(RuleTableSerializer({"version": table.pk if table else 0, "rows": rows, "unknown": unknown}).data)


class Rules(Endpoint):
    @operation("get_separation_rules", returns=RuleTableSerializer, tag="checks")
    def get(self) -> Response:
        """Get the rules on separation of duties"""
        return _table()

    @operation(
        "replace_separation_rules", Role.EDITOR, body=NewRuleTableSerializer, returns=RuleTableSerializer, tag="checks"
    )
    def put(self) -> Response:
        """Replace all rules on separation of duties"""
        rules.save_rules(self.user, self.body["rows"], seen=self.body["seen"])
        return _table()


class RulesFile(Endpoint):
    parser_classes = [MultiPartParser]

    @operation("download_separation_rules", query=_Format, returns=SHEETS, tag="checks")
    def get(self) -> HttpResponseBase:
        """Download the rules on separation of duties"""
        table = rules.current()
        return exported(table.rows if table else [], self.query["format"])

    @operation(
        "upload_separation_rules", Role.EDITOR, body=RuleFileSerializer, returns=RuleTableSerializer, tag="checks"
    )
    def post(self) -> Response:
        """Replace all rules on separation of duties with those of a file"""
        file = self.body["file"]
        rules.save_rules(self.user, rules.read_rules(file, file.name), file.name, self.body["seen"])
        return _table()
