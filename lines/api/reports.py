"""A run's changes and events."""

from functools import partial
from typing import Any

import numpy as np
from django.http import Http404
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.response import Response

from collectorweb.api.endpoint import Endpoint, Paging, operation, text_filter
from collectorweb.declarations.wording import did_you_mean, listed
from collectorweb.errors import Refused
from lines.api.runs import find_run
from lines.engine.causes.table import Kind
from lines.engine.columns import Rows
from lines.models import ChangeSet
from lines.reports.changes import ChangeTable
from lines.reports.events import EventTable
from lines.reports.lookalikes import lookalikes_of
from lines.reports.rows import Selection
from lines.runs.deletions import Deletions


@extend_schema_field({"oneOf": [{"type": "string"}, {"type": "array", "items": {"type": "string"}}]})
class _Value(serializers.JSONField):
    """An attribute as text, or as a list of texts."""


class DifferenceSerializer(serializers.Serializer[Any]):
    attribute = serializers.CharField()
    before = _Value()
    after = _Value()
    added = serializers.ListField(child=serializers.CharField(), help_text="The values that a list gained.")
    removed = serializers.ListField(child=serializers.CharField(), help_text="The values that a list lost.")
    parts = serializers.ListField(
        child=serializers.CharField(),
        required=False,
        help_text="Only for aligned lists: those whose values, joined by ` / `, make an added or removed item.",
    )

    def to_representation(self, instance: Any) -> dict[str, Any]:
        return {name: value for name, value in super().to_representation(instance).items() if value or name != "parts"}


class ChangeSerializer(serializers.Serializer[Any]):
    kind = serializers.ChoiceField(["new", "changed", "deleted"])
    key = serializers.DictField(child=_Value())
    position = serializers.CharField(allow_blank=True, help_text="Such as `hr.csv, line 3`.")
    values = serializers.DictField(child=_Value(), help_text="As it is now, or as the base had it if it is deleted.")
    differences = DifferenceSerializer(many=True)


class CauseSerializer(serializers.Serializer[Any]):
    kind = serializers.ChoiceField([kind.value for kind in Kind])
    component = serializers.CharField(allow_blank=True, help_text="The path of the component that it names.")
    edit = serializers.CharField(allow_blank=True, help_text="Such as `revision 7 changed`, of that component.")
    text = serializers.CharField()
    new_key = serializers.DictField(child=_Value(), allow_null=True, help_text="That of the record which it became.")


class ReportedChangeSerializer(ChangeSerializer):
    cause = CauseSerializer(required=False, help_text="Only for a deleted record.")


class LookalikeSerializer(serializers.Serializer[Any]):
    former_key = serializers.DictField(child=_Value(), help_text="That of the deleted record.")
    key = serializers.DictField(child=_Value(), help_text="That of the new record.")
    differences = DifferenceSerializer(many=True)


class EventSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    component = serializers.CharField()
    message = serializers.CharField(allow_blank=True)
    position = serializers.CharField(allow_blank=True)
    values = serializers.DictField(child=_Value(), help_text="The record as it was in that component.")


class _ChangeFilter(Paging):
    kind = serializers.ChoiceField(["new", "changed", "deleted"], required=False)
    attribute = text_filter("Only the records in which this attribute changed.")
    cause = serializers.ChoiceField([kind.value for kind in Kind], required=False, help_text="Of deleted records.")
    search = text_filter("Text in any value, now or before, in any letter case.")
    sort = text_filter("An attribute. The default is the order of the input.")
    descending = serializers.BooleanField(default=False)


class _EventFilter(Paging):
    name = text_filter("The event's name.")
    component = text_filter("The path of the component that raised it.")
    search = text_filter("Text in the message, the position or any value, in any letter case.")


class Changes(Endpoint):
    @operation("list_changes", query=_ChangeFilter, returns=ReportedChangeSerializer(many=True), tag="reports")
    def get(self, pk: int, change_set: int) -> Response:
        """List the new, changed and deleted records of one of a run's `change_sets`"""
        found = find_change_set(pk, change_set)
        if (file := found.table()) is None:
            return self.page([], ReportedChangeSerializer)
        table, deletions, query = ChangeTable(file), Deletions(found), self.query
        for name in ("attribute", "sort"):
            if query[name] and query[name] not in table.names():
                hint = did_you_mean(query[name], table.names()) or f" The attributes are {listed(table.names())}."
                raise serializers.ValidationError({name: f"There is no such attribute.{hint}"})
        among = deletions.rows_with(query["cause"]) if "cause" in query else None
        chosen = table.select(
            query.get("kind", ""), query["attribute"], query["search"], query["sort"], query["descending"], among
        )
        return self.page(Selection(chosen.rows, partial(_with_causes, table, deletions)), ReportedChangeSerializer)


def _with_causes(table: ChangeTable, deletions: Deletions, rows: Rows) -> list[dict[str, Any]]:
    causes = {row: cause for row in rows.tolist() if (cause := deletions.of(row))}
    new_rows = np.array([cause.new_row for cause in causes.values() if cause.new_row is not None], np.int64)
    new_keys: dict[int | None, Any] = {change.row: change.key for change in table.fetch(new_rows)}
    told = {
        row: {"cause": {**vars(cause), "text": cause.text, "new_key": new_keys.get(cause.new_row)}}
        for row, cause in causes.items()
    }
    return [vars(change) | told.get(change.row, {}) for change in table.fetch(rows)]


class Lookalikes(Endpoint):
    @operation("list_lookalikes", query=Paging, returns=LookalikeSerializer(many=True), tag="reports")
    def get(self, pk: int, change_set: int) -> Response:
        """List the new and deleted records whose keys differ only in leading zeros or letter case"""
        return self.page(lookalikes_of(find_change_set(pk, change_set)), LookalikeSerializer)


class Events(Endpoint):
    @operation("list_events", query=_EventFilter, returns=EventSerializer(many=True), tag="reports")
    def get(self, pk: int) -> Response:
        """List the events of a run that has ended, in the order of its source"""
        run, query = find_run(pk), self.query
        if run.is_active:
            raise Refused(f"Run {pk} has not ended yet. Ask again when it has.")
        file = run.events_table()
        events = EventTable(file).select(query["name"], query["component"], query["search"]) if file else []
        return self.page(events, EventSerializer)


def find_change_set(pk: int, change_set: int) -> ChangeSet:
    if found := find_run(pk).change_sets.filter(pk=change_set).first():
        return found
    raise Http404(f"Run {pk} has no change set {change_set}. The run's change_sets give their ids.")
