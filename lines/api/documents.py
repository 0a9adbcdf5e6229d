"""Lines, their documents, and checking and publishing them."""

from functools import cached_property
from typing import Any

from django.db import transaction
from django.db.models import Q
from django.http import Http404, HttpResponse, HttpResponseBase
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.response import Response

from collectorweb.api.bodies import JsonParser
from collectorweb.api.endpoint import Endpoint, Input, Paging, operation
from collectorweb.api.errors import DependantSerializer, ProblemSerializer
from collectorweb.api.stops import Asking, stops_of
from collectorweb.dependants import Dependant
from collectorweb.errors import Refused
from collectorweb.roles import Role
from lines.api.document_schema import DOCUMENT
from lines.api.parsers import YAML, YamlParser
from lines.api.placing import InATeam, in_the_named_team
from lines.components.document import Data, LineFile, data_of, to_yaml
from lines.editor.checking import problems_in, require_publishable
from lines.editor.drafts import change_draft
from lines.engine.errors import InvalidLine, Problem
from lines.models import Line, Revision
from lines.runs.placing import team_for
from lines.runs.publishing import draft_document, has_unpublished_changes, import_line, publish_draft, take_over
from lines.runs.queue import run_variables
from lines.runs.readiness import Readiness

_JSON = JsonParser.media_type
_SENT = {_JSON: DOCUMENT, YAML: DOCUMENT}
_DRAFT = {"type": "object", "description": "A line document, which may be incomplete."}


class RevisionSerializer(serializers.Serializer[Revision]):
    line = serializers.CharField(source="line_id")
    number = serializers.IntegerField()
    hash = serializers.CharField(help_text="The same document always has the same hash.")
    author = serializers.CharField(allow_null=True, help_text="Null for the command line.")
    created_at = serializers.DateTimeField()


class PublishedSerializer(RevisionSerializer):
    stopped = serializers.SerializerMethodField(help_text="What could run before this, and no longer can.")

    @extend_schema_field(DependantSerializer(many=True))
    def get_stopped(self, revision: Revision) -> Any:
        return DependantSerializer(self.context["stopped"], many=True).data


class LineSerializer(serializers.Serializer[Line]):
    id = serializers.CharField()
    name = serializers.CharField(allow_blank=True)
    archived = serializers.BooleanField()
    team = serializers.CharField(source="team.name", allow_null=True)
    published = RevisionSerializer(allow_null=True)
    obstacles = serializers.SerializerMethodField(help_text="Why its published revision cannot run, and what to do.")

    @cached_property
    def _readiness(self) -> Readiness:
        return Readiness()

    def get_obstacles(self, line: Line) -> list[str]:
        return [obstacle.message for obstacle in self._readiness.obstacles(line)]


class LineDetailSerializer(LineSerializer):
    variables = serializers.SerializerMethodField(help_text="The values that a run has unless it is given others.")
    unpublished_changes = serializers.SerializerMethodField()

    def get_variables(self, line: Line) -> dict[str, str]:
        return run_variables(line.published, {}) if line.published else {}

    def get_unpublished_changes(self, line: Line) -> bool:
        return has_unpublished_changes(line)


class VerdictSerializer(serializers.Serializer[Any]):
    valid = serializers.BooleanField(help_text="Every problem is only a warning.")
    problems = ProblemSerializer(many=True)


class _LineFilter(Paging):
    search = serializers.CharField(default="", allow_blank=True, max_length=200, help_text="Part of the id or name.")
    archived = serializers.BooleanField(default=False)


class _Format(Input):
    format = serializers.ChoiceField(["json", "yaml"], default="json")


class _Version(_Format):
    revision = serializers.IntegerField(required=False, min_value=1, help_text="The default is the published one.")


class _Publishing(Asking, InATeam):
    pass


def find_line(line_id: str) -> Line:
    if line := Line.objects.select_related("published__author").filter(pk=line_id).first():
        return line
    raise Http404(f'There is no line "{line_id}".')


class Lines(Endpoint):
    @operation("list_lines", query=_LineFilter, returns=LineSerializer(many=True))
    def get(self) -> Response:
        """List the lines"""
        search, archived = self.query["search"], self.query["archived"]
        lines = Line.objects.filter(Q(id__icontains=search) | Q(name__icontains=search), archived=archived)
        return self.page(lines.select_related("published__author", "team"), LineSerializer)


class OneLine(Endpoint):
    @operation("get_line", returns=LineDetailSerializer)
    def get(self, line_id: str) -> Response:
        """Get a line's state and variables"""
        return Response(LineDetailSerializer(find_line(line_id)).data)


class Revisions(Endpoint):
    @operation("list_revisions", query=Paging, returns=RevisionSerializer(many=True))
    def get(self, line_id: str) -> Response:
        """List a line's revisions, newest first"""
        revisions = find_line(line_id).revisions.filter(number__isnull=False)
        return self.page(revisions.select_related("author").defer("text"), RevisionSerializer)


class _WithDocument(Endpoint):
    parser_classes = [JsonParser, YamlParser]

    def sent(self, line_id: str | None = None) -> LineFile:
        data: Any = self.request.data
        file = data if isinstance(data, LineFile) else LineFile(dict(data))
        if line_id and file.data.get("id", line_id) != line_id:
            raise InvalidLine([file.locate(Problem(f'The address is that of "{line_id}". Make them agree.', ("id",)))])
        return file

    def answer(self, document: Data) -> HttpResponseBase:
        return HttpResponse(to_yaml(document), YAML) if self.query["format"] == "yaml" else Response(document)


class Document(_WithDocument):
    @operation("get_document", query=_Version, returns={(200, _JSON): DOCUMENT, (200, YAML): DOCUMENT})
    def get(self, line_id: str) -> HttpResponseBase:
        """Get a published document"""
        line, number = find_line(line_id), self.query.get("revision")
        revision = line.revisions.filter(number=number).first() if number else line.published
        if revision is None:
            raise Http404(f'The line "{line_id}" has no {f"revision {number}" if number else "published revision"}.')
        return self.answer(revision.document)

    @operation(
        "publish_document", Role.EDITOR, query=_Publishing, in_any_team=True, body=_SENT, returns=PublishedSerializer
    )
    def put(self, line_id: str) -> Response:
        """Publish a document

        This creates the line if it is new, and replaces its draft. Sending the same document again adds no revision.
        """
        file = self.sent(line_id)
        _require_in_use(line_id)
        with in_the_named_team(self, line_id):
            require_publishable(file, self.user)
            with stops_of(self.query) as stopped:
                revision = import_line(file, self.user)
        return _published(revision, stopped)


class Draft(_WithDocument):
    @operation("get_draft", Role.EDITOR, query=_Format, returns={(200, _JSON): _DRAFT, (200, YAML): _DRAFT})
    def get(self, line_id: str) -> HttpResponseBase:
        """Get the draft that the editor shows"""
        return self.answer(draft_document(find_line(line_id)))

    @operation("replace_draft", Role.EDITOR, query=InATeam, in_any_team=True, body=_SENT, returns=LineDetailSerializer)
    def put(self, line_id: str) -> Response:
        """Replace the draft, without publishing it

        This creates the line if it is new. The settings must fit the schema, and the transitions must name
        components. The rest is checked at publishing.
        """
        document = data_of(self.sent(line_id).definition())
        with in_the_named_team(self, line_id), transaction.atomic():
            line, _ = Line.objects.get_or_create(pk=line_id, defaults={"team_id": team_for(line_id, self.user)})
            line.lock()
            change_draft(line, line.version, self.user, lambda _: document)
        return Response(LineDetailSerializer(line).data)


class Publish(Endpoint):
    @operation("publish_draft", Role.EDITOR, query=Asking, returns=PublishedSerializer)
    def post(self, line_id: str) -> Response:
        """Publish the draft"""
        line = find_line(line_id)
        _require_in_use(line_id)
        require_publishable(LineFile(line.draft()), self.user)
        with stops_of(self.query) as stopped:
            revision = publish_draft(line, self.user)
        return _published(revision, stopped)


class _Seen(Input):
    revision = serializers.IntegerField(min_value=1, help_text="The number of the published revision, as you read it.")


class TakeOver(Endpoint):
    @operation("take_over_line", Role.EDITOR, body=_Seen, returns=RevisionSerializer)
    def post(self, line_id: str) -> Response:
        """Take a line over

        This publishes its published revision again in your name, so that it runs with your connections.
        """
        return Response(RevisionSerializer(take_over(find_line(line_id), self.user, self.body["revision"])).data)


class Validate(_WithDocument):
    @operation(
        "validate_document",
        Role.EDITOR,
        query=InATeam,
        body=_SENT,
        returns=VerdictSerializer,
        tag="lines",
        in_any_team=True,
    )
    def post(self) -> Response:
        """Check a document, and store nothing

        The check reads the headers of the line's files, and of the connections that are granted to you.
        """
        try:
            file = self.sent()
            with in_the_named_team(self, file.definition().id):
                problems = problems_in(file, self.user, reading_inputs=True)
        except InvalidLine as error:
            problems = error.problems
        valid = all(problem.warning for problem in problems)
        return Response(VerdictSerializer({"valid": valid, "problems": problems}).data)


def _published(revision: Revision, stopped: list[Dependant]) -> Response:
    return Response(PublishedSerializer(revision, context={"stopped": stopped}).data)


def _require_in_use(line_id: str) -> None:
    if Line.objects.filter(pk=line_id, archived=True).exists():
        raise Refused(f'The line "{line_id}" is archived. Restore it on its page, then publish it.', "line_archived")
