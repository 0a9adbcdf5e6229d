"""Checks: their documents, revisions and evaluations, and trying one."""

from collections.abc import Mapping
from typing import IO, Any

from django.http import Http404, HttpResponse, HttpResponseBase
from rest_framework import serializers
from rest_framework.parsers import BaseParser
from rest_framework.response import Response

from collectorweb.api.bodies import MAX_BODY_BYTES, JsonParser
from collectorweb.api.endpoint import Endpoint, Input, Paging, operation
from collectorweb.declarations.fields import IDENTIFIER_PATTERN
from collectorweb.errors import Refused
from collectorweb.roles import Role
from findings import saving
from findings.checks.documents import check_yaml, data_of, definition_of, parse_check
from findings.declaration import CheckDefinition
from findings.evaluation import evaluate_soon
from findings.models import Check, CheckRevision, Evaluation
from findings.trying import try_check
from ledger.api.endpoint import OnADay
from lines.api.parsers import YAML

_DOCUMENT = dict.fromkeys((JsonParser.media_type, YAML), CheckDefinition)


def _revision_number(help_text: str, min_value: int = 1) -> serializers.IntegerField:
    return serializers.IntegerField(required=False, min_value=min_value, max_value=2**31 - 1, help_text=help_text)


class _YamlParser(BaseParser):
    media_type = YAML

    def parse(  # type: ignore[override]
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> CheckDefinition:
        return parse_check(stream.read(MAX_BODY_BYTES + 1))


class CheckRevisionSerializer(serializers.Serializer[CheckRevision]):
    number = serializers.IntegerField()
    change = serializers.ChoiceField(CheckRevision.Change.values)
    hash = serializers.CharField()
    enabled = serializers.BooleanField()
    reads_encrypted = serializers.BooleanField()
    author = serializers.CharField(allow_null=True, help_text="Null for a release, or the command line.")
    created_at = serializers.DateTimeField()


class EvaluationSerializer(serializers.Serializer[Evaluation]):
    at = serializers.DateTimeField()
    revision = serializers.IntegerField(source="revision.number")
    not_checked = serializers.CharField(allow_blank=True)
    found = serializers.IntegerField(
        allow_null=True, help_text="The query's rows. Null without an answer, or if a silo is hidden."
    )
    opened = serializers.IntegerField(allow_null=True)
    fixed = serializers.IntegerField(allow_null=True)
    withdrawn = serializers.IntegerField(allow_null=True)
    runs = serializers.ListField(child=serializers.IntegerField(), help_text="Those whose loads it read.")


class CheckStateSerializer(serializers.Serializer[Check]):
    id = serializers.CharField()
    title = serializers.CharField()
    enabled = serializers.BooleanField()
    builtin = serializers.BooleanField()
    tuning = serializers.DictField(help_text="The settings in which a built-in check differs from the release's.")
    not_checked = serializers.CharField(allow_blank=True, help_text="Why its findings cannot be trusted, if so.")
    revision = CheckRevisionSerializer()
    evaluation = EvaluationSerializer(allow_null=True, help_text="The newest.")


class TriedRowSerializer(serializers.Serializer[Any]):
    sentence = serializers.CharField(allow_blank=True)
    facts = serializers.DictField()


class CheckTrialSerializer(serializers.Serializer[Any]):
    count = serializers.IntegerField()
    not_checked = serializers.CharField(allow_blank=True, help_text="If this says anything, the count proves nothing.")
    columns = serializers.ListField(child=serializers.CharField())
    rows = TriedRowSerializer(many=True)


class CheckSwitchSerializer(Input):
    enabled = serializers.BooleanField()


class CheckCopySerializer(Input):
    id = serializers.RegexField(IDENTIFIER_PATTERN)


class CheckOnEncryptedLoadsSerializer(Input):
    allowed = serializers.BooleanField()


class _Version(Input):
    format = serializers.ChoiceField(["json", "yaml"], default="json")
    revision = _revision_number("The default is the current one.")


class _Seen(Input):
    seen = _revision_number("Save only if this is still the current revision. With 0, only if the check is new.", 0)


class _Trying(OnADay):
    limit = serializers.IntegerField(min_value=1, max_value=1000, default=100)


def _find(check_id: str) -> Check:
    if check := saving.all_checks().filter(pk=check_id).first():
        return check
    raise Http404(f'There is no check "{check_id}".')


def _shown(check: Check, status: int = 200) -> Response:
    return Response(CheckStateSerializer(_find(check.pk)).data, status)


class Checks(Endpoint):
    @operation("list_all_checks", query=Paging, returns=CheckStateSerializer(many=True))
    def get(self) -> Response:
        """List the checks, built-in ones and your own"""
        return self.page(saving.all_checks(), CheckStateSerializer)


class OneCheck(Endpoint):
    @operation("get_check", returns=CheckStateSerializer)
    def get(self, check_id: str) -> Response:
        """Get a check's state"""
        return _shown(_find(check_id))

    @operation("switch_check", Role.EDITOR, body=CheckSwitchSerializer, returns=CheckStateSerializer)
    def patch(self, check_id: str) -> Response:
        """Switch a check on or off

        Switching it off withdraws its findings. A check is never deleted.
        """
        return _shown(saving.switch_check(self.user, _find(check_id), self.body["enabled"]))


class _WithDocument(Endpoint):
    parser_classes = [JsonParser, _YamlParser]

    def sent(self) -> CheckDefinition:
        data: Any = self.request.data
        return data if isinstance(data, CheckDefinition) else definition_of(dict(data))


class Document(_WithDocument):
    @operation("get_check_document", query=_Version, returns={(200, kind): CheckDefinition for kind in _DOCUMENT})
    def get(self, check_id: str) -> HttpResponseBase:
        """Export a check"""
        check, number = _find(check_id), self.query.get("revision")
        revision = check.revisions.filter(number=number).first() if number else check.current
        if revision is None:
            raise Http404(f'The check "{check_id}" has no revision {number}.')
        definition = revision.definition
        if self.query["format"] == "yaml":
            return HttpResponse(check_yaml(definition), YAML)
        return Response(data_of(definition))

    @operation("save_check", Role.EDITOR, query=_Seen, body=_DOCUMENT, returns=CheckStateSerializer)
    def put(self, check_id: str) -> Response:
        """Create a check, change one, or tune a built-in one

        To tune a built-in check, send its document with other values for what can be tuned. Sending the same document
        again adds no revision.
        """
        definition = self.sent()
        if definition.id != check_id:
            raise Refused(
                f'The address is that of "{check_id}", and the id "{definition.id}". Make them agree.', "invalid"
            )
        return _shown(saving.save_check(self.user, definition, self.query.get("seen")))


class Trial(_WithDocument):
    @operation("try_check", Role.EDITOR, query=_Trying, body=_DOCUMENT, returns=CheckTrialSerializer, tag="checks")
    def post(self) -> Response:
        """Try a check, now or on a past day, and store nothing"""
        return Response(CheckTrialSerializer(try_check(self.sent(), self.query.get("as_of"), self.query["limit"])).data)


class Tuning(Endpoint):
    @operation("reset_check", Role.EDITOR, returns=CheckStateSerializer)
    def delete(self, check_id: str) -> Response:
        """Give a built-in check the settings of the release again"""
        return _shown(saving.reset_check(self.user, _find(check_id)))


class Copy(Endpoint):
    @operation("copy_check", Role.EDITOR, body=CheckCopySerializer, returns={201: CheckStateSerializer})
    def post(self, check_id: str) -> Response:
        """Copy a check

        The copy starts switched off.
        """
        return _shown(saving.copy_check(self.user, _find(check_id), self.body["id"]), 201)


class Encrypted(Endpoint):
    @operation("allow_encrypted_loads", Role.ADMIN, body=CheckOnEncryptedLoadsSerializer, returns=CheckStateSerializer)
    def put(self, check_id: str) -> Response:
        """Let a check read encrypted loads, or no longer

        What it finds in them is stored in the database, in the clear.
        """
        return _shown(saving.allow_encrypted(self.user, _find(check_id), self.body["allowed"]))


class Revisions(Endpoint):
    @operation("list_check_revisions", query=Paging, returns=CheckRevisionSerializer(many=True))
    def get(self, check_id: str) -> Response:
        """List a check's revisions, newest first"""
        return self.page(_find(check_id).revisions.select_related("author"), CheckRevisionSerializer)


class Evaluations(Endpoint):
    @operation("list_evaluations", query=Paging, returns=EvaluationSerializer(many=True))
    def get(self, check_id: str) -> Response:
        """List a check's evaluations, newest first"""
        return self.page(_find(check_id).evaluations.select_related("revision"), EvaluationSerializer)


class CheckNow(Endpoint):
    @operation("evaluate_checks", Role.EDITOR, returns={202: None}, tag="checks")
    def post(self) -> Response:
        """Evaluate every check again

        On a large ledger a worker does that, after this has answered.
        """
        evaluate_soon(again=True)
        return Response(status=202)
