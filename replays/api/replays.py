"""Starting, following and cancelling replays."""

from typing import Any

from django.http import Http404
from django.urls import reverse
from drf_spectacular.utils import OpenApiExample, extend_schema_serializer
from rest_framework import serializers
from rest_framework.response import Response

from collectorweb.api.endpoint import Endpoint, Input, Paging, operation, text_filter
from collectorweb.roles import Role
from lines.api.documents import find_line
from lines.reports.changes import Change
from replays import choosing
from replays.comparing.differing import PAIR
from replays.comparing.result import Verdict
from replays.jobs import queue
from replays.models import Replay
from replays.reading import Outcome, numbered

_KINDS = {"gained": "new", "missed": "deleted", "changed": "changed"}


@extend_schema_serializer(examples=[OpenApiExample("The draft, on the last three runs", {"last": 3})])
class StartReplaySerializer(Input):
    last = serializers.IntegerField(
        required=False, min_value=1, max_value=choosing.MAX_RUNS, help_text="The last committed runs. The default is 1."
    )
    runs = serializers.ListField(
        child=serializers.IntegerField(min_value=1),
        required=False,
        min_length=1,
        max_length=choosing.MAX_RUNS,
        help_text="These runs, in place of the last ones.",
    )
    document = serializers.DictField(required=False, help_text="A line document to replay in place of the draft.")
    variables = serializers.DictField(
        child=serializers.CharField(allow_blank=True, trim_whitespace=False),
        default={},
        help_text="Values to try in place of the runs' own.",
    )


class ReplaySerializer(serializers.Serializer[Outcome]):
    id = serializers.IntegerField(source="replay.pk")
    line = serializers.CharField(source="replay.line_id")
    status = serializers.CharField(source="replay.status", help_text=", ".join(Replay.Status.values))
    active = serializers.BooleanField(source="replay.is_active")
    started_by = serializers.CharField(source="replay.started_by")
    queued_at = serializers.DateTimeField(source="replay.queued_at")
    variables = serializers.DictField(source="replay.variables", child=serializers.CharField())
    verdict = serializers.CharField(allow_null=True, help_text=f"Once it has finished: {', '.join(Verdict)}.")
    sentence = serializers.CharField()
    stale = serializers.BooleanField(source="is_stale", help_text="The line's draft is not what was replayed.")
    results = serializers.SerializerMethodField(help_text="One for each run that is done, as `replay_line` gives it.")

    def get_results(self, outcome: Outcome) -> list[dict[str, Any]]:
        return [result.summary() for result in outcome.results]


class _RecordFilter(Paging):
    difference = serializers.CharField(default="", help_text="gained, missed or changed. The default is all.")
    attribute = text_filter("Only the records in which this attribute would change.")
    search = text_filter("Text in any value.")


class ReplayedRecordSerializer(serializers.Serializer[Change]):
    difference = serializers.SerializerMethodField(help_text="gained, missed or changed.")
    record = serializers.SerializerMethodField(help_text="As the draft gives it, or as the run did if it is missed.")
    changes = serializers.SerializerMethodField(help_text="Each with `attribute`, `before` and `after`.")

    def get_difference(self, change: Change) -> str:
        return next(word for word, kind in _KINDS.items() if kind == change.kind)

    def get_record(self, change: Change) -> dict[str, Any]:
        return {name: value for name, value in change.values.items() if name != PAIR}

    def get_changes(self, change: Change) -> list[dict[str, Any]]:
        return [
            {"attribute": each.attribute, "before": each.before, "after": each.after} for each in change.differences
        ]


class OfALine(Endpoint):
    @operation("list_replays", Role.EDITOR, query=Paging, returns=ReplaySerializer(many=True), tag="replays")
    def get(self, line_id: str) -> Response:
        """List a line's replays, newest first"""
        replays = find_line(line_id).replays.select_related("started_by")
        return self.page(list(map(Outcome, replays)), ReplaySerializer)

    @operation("start_replay", Role.EDITOR, body=StartReplaySerializer, returns={202: ReplaySerializer}, tag="replays")
    def post(self, line_id: str) -> Response:
        """Replay the draft on the kept inputs of past runs

        It is queued. Get it again, at the address in the header `Location`, until it is no longer `active`.
        """
        line, body = find_line(line_id), self.body
        document = body.get("document", line.draft())
        if "last" in body and "runs" in body:
            raise serializers.ValidationError({"runs": "Give either this or `last`."})
        if document.get("id") != line.id:
            raise serializers.ValidationError({"document": f'Its id must be "{line.id}".'})
        runs = (
            choosing.numbered(line, body["runs"])
            if "runs" in body
            else choosing.last_committed(line, body.get("last", 1))
        )
        replay = queue.queue_replay(line, document, runs, self.user, body["variables"])
        location = reverse("api:replay", args=[replay.pk])
        return Response(ReplaySerializer(Outcome(replay)).data, 202, headers={"Location": location})


class OneReplay(Endpoint):
    @operation("get_replay", Role.EDITOR, returns=ReplaySerializer)
    def get(self, pk: int) -> Response:
        """Get a replay's progress or result"""
        return Response(ReplaySerializer(_find(pk)).data)


class Cancel(Endpoint):
    @operation("cancel_replay", Role.EDITOR, returns=ReplaySerializer)
    def post(self, pk: int) -> Response:
        """Cancel a replay"""
        queue.cancel((outcome := _find(pk)).replay)
        return Response(ReplaySerializer(outcome).data)


class Records(Endpoint):
    @operation("list_replayed_records", Role.EDITOR, query=_RecordFilter, returns=ReplayedRecordSerializer(many=True))
    def get(self, pk: int, run: int, number: int) -> Response:
        """List the records that differ at one place

        `number` counts the `parts` of the run's result, from 1.
        """
        outcome, query = _find(pk), self.query
        if query["difference"] not in ("", *_KINDS):
            raise serializers.ValidationError({"difference": "Write gained, missed or changed."})
        changes = outcome.changes(run, numbered(outcome.result_of(run).parts, number).table)
        chosen = changes.select(_KINDS.get(query["difference"], ""), query["attribute"], query["search"])
        return self.page(chosen, ReplayedRecordSerializer)


def _find(pk: int) -> Outcome:
    if replay := Replay.objects.select_related("line", "started_by").filter(pk=pk).first():
        return Outcome(replay)
    raise Http404(f"There is no replay {pk}.")
