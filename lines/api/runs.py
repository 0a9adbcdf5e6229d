"""Starting, following, cancelling and deciding runs."""

from datetime import UTC, datetime, timedelta

from django.db.models import QuerySet
from django.http import FileResponse, Http404, HttpResponse, HttpResponseBase
from django.urls import reverse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiExample, extend_schema_serializer
from rest_framework import serializers
from rest_framework.response import Response

from collectorweb.api.endpoint import Endpoint, Input, Paging, operation
from collectorweb.errors import Refused
from collectorweb.roles import Role
from lines.api.documents import find_line
from lines.api.run_serializers import RunDetailSerializer, RunSerializer
from lines.engine.zones import Zone
from lines.models import Revision, Run
from lines.reports.inbox import Reason, runs_for
from lines.reports.review import sign_off
from lines.runs import commit, queue
from lines.runs.same_records import confirm_same_records
from lines.sensitive.guards import require_readable_log

MAX_REASON_CHARACTERS = 2_000


class _RunFilter(Paging):
    line = serializers.CharField(required=False, max_length=100)
    status = serializers.ChoiceField(Run.Status.choices, required=False)
    trigger = serializers.ChoiceField(Run.Trigger.choices, required=False)
    dry_run = serializers.BooleanField(required=False)
    since = serializers.DateField(required=False, help_text="Queued on this day or later.")
    until = serializers.DateField(required=False, help_text="Queued on this day or before.")
    inbox = serializers.ChoiceField(list(map(str, Reason)), required=False, help_text="In the inbox for this reason.")


@extend_schema_serializer(examples=[OpenApiExample("A dry run", {"variables": {}, "dry_run": True, "as_of": None})])
class StartSerializer(Input):
    variables = serializers.DictField(
        child=serializers.CharField(allow_blank=True, trim_whitespace=False),
        default={},
        help_text="Values for this run alone.",
    )
    dry_run = serializers.BooleanField(default=False, help_text="Report, but change and deliver nothing.")
    as_of = serializers.CharField(
        default=None,
        allow_null=True,
        max_length=40,
        help_text="The run's now, such as 2024-04-03 or 2024-04-03T22:00Z. Without a zone it is read in the line's.",
    )


class ReasonSerializer(Input):
    reason = serializers.CharField(max_length=MAX_REASON_CHARACTERS)


class CommentSerializer(Input):
    comment = serializers.CharField(default="", allow_blank=True, max_length=MAX_REASON_CHARACTERS)


def find_run(pk: int) -> Run:
    if run := _with_relations(Run.objects.filter(pk=pk)).first():
        return run
    raise Http404(f"There is no run {pk}.")


def described(run: Run) -> Response:
    return Response(RunDetailSerializer(find_run(run.pk)).data)


class Runs(Endpoint):
    @operation("list_runs", query=_RunFilter, returns=RunSerializer(many=True))
    def get(self) -> Response:
        """List the runs, newest first"""
        query = self.query
        runs = runs_for(Reason(query["inbox"])) if "inbox" in query else Run.objects.all()
        lookups = {name: name for name in ("line", "status", "trigger", "dry_run")}
        lookups |= {"since": "queued_at__date__gte", "until": "queued_at__date__lte"}
        runs = runs.filter(**{lookup: query[name] for name, lookup in lookups.items() if name in query})
        return self.page(_with_relations(runs), RunSerializer)


class Start(Endpoint):
    @operation("start_run", Role.EDITOR, body=StartSerializer, returns={202: RunDetailSerializer}, tag="runs")
    def post(self, line_id: str) -> Response:
        """Start a run of the published revision

        The run is queued. Get it again, at the address in the header `Location`, until it is no longer `active`.
        """
        line, body = find_line(line_id), self.body
        revision = queue.runnable_revision(line)
        try:
            queue.run_variables(revision, body["variables"])
        except Refused as error:
            raise serializers.ValidationError({"variables": str(error)}) from None
        as_of = _moment(body["as_of"], revision) if body["as_of"] else None
        run = queue.queue_run(line, Run.Trigger.API, self.user, body["variables"], dry_run=body["dry_run"], as_of=as_of)
        return Response(described(run).data, 202, headers={"Location": reverse("api:run", args=[run.pk])})


class OneRun(Endpoint):
    @operation("get_run", returns=RunDetailSerializer)
    def get(self, pk: int) -> Response:
        """Get a run's progress or outcome"""
        return Response(RunDetailSerializer(find_run(pk)).data)


class Log(Endpoint):
    @operation("get_log", returns={(200, "text/plain"): OpenApiTypes.STR})
    def get(self, pk: int) -> HttpResponseBase:
        """Get a run's log so far"""
        run, kind = find_run(pk), "text/plain; charset=utf-8"
        require_readable_log(run)
        try:
            return FileResponse(run.log_file.open("rb"), content_type=kind)
        except FileNotFoundError:
            return HttpResponse(content_type=kind)


class Cancel(Endpoint):
    @operation("cancel_run", Role.EDITOR, returns=RunDetailSerializer)
    def post(self, pk: int) -> Response:
        """Cancel a run

        A queued run ends at once, and a running one within seconds.
        """
        queue.cancel(run := find_run(pk))
        return described(run)


class Approve(Endpoint):
    @operation("approve_run", Role.REVIEWER, body=ReasonSerializer, returns=RunDetailSerializer)
    def post(self, pk: int) -> Response:
        """Approve a held run, which commits it"""
        commit.approve(run := find_run(pk), self.user, self.body["reason"])
        return described(run)


class Reject(Endpoint):
    @operation("reject_run", Role.REVIEWER, body=ReasonSerializer, returns=RunDetailSerializer)
    def post(self, pk: int) -> Response:
        """Reject a held run, which leaves the base as it is"""
        commit.reject(run := find_run(pk), self.user, self.body["reason"])
        return described(run)


class SameRecords(Endpoint):
    @operation("confirm_same_records", Role.REVIEWER, body=ReasonSerializer, returns=RunDetailSerializer)
    def post(self, pk: int) -> Response:
        """Say that a held run's lookalikes are the same records

        The base takes their new keys, and the run is superseded. Unless it was started on the command line, another is
        queued to compare the input again. The header `Location` then has its address.
        """
        again = confirm_same_records(run := find_run(pk), self.user, self.body["reason"], Run.Trigger.API)
        return Response(described(run).data, headers={"Location": reverse("api:run", args=[again.pk])} if again else {})


class SignOff(Endpoint):
    @operation("sign_off_run", Role.REVIEWER, body=CommentSerializer, returns=RunDetailSerializer)
    def post(self, pk: int) -> Response:
        """Sign off a committed run, or acknowledge a failed one"""
        sign_off(run := find_run(pk), self.user, self.body["comment"])
        return described(run)


def _with_relations(runs: QuerySet[Run]) -> QuerySet[Run]:
    return runs.select_related("revision", "started_by").defer("revision__text").prefetch_related("change_sets")


def _moment(text: str, revision: Revision) -> datetime:
    zone = Zone(revision.document.get("time_zone", "UTC"))
    try:
        return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(microseconds=zone.instant(datetime.fromisoformat(text)))
    except (ValueError, OverflowError):
        raise serializers.ValidationError({"as_of": "Write a date such as 2024-04-03 or 2024-04-03T22:00Z."}) from None
