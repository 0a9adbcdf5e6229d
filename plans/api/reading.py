"""Listing plans, and reading one."""

from typing import Any

from django.contrib.auth.models import User
from django.http import Http404, HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from rest_framework import serializers
from rest_framework.response import Response

from collectorweb.api.endpoint import Endpoint, Input, Paging, operation, text_filter
from lines.reports.rows import table_rows
from lines.views.reports.downloads import FORMATS, download
from plans.api import serializers as shapes
from plans.models import Plan
from plans.reading import attempts_table, lost_table
from plans.reports import export
from plans.reports.history import history_of
from plans.reports.listing import IN_THE_INBOX, listed_plans
from plans.reports.operations import STATUS_FILTERS, Choice, Operations

TAG = "plans"
_MOST = 2**62
_WORKBOOK = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


class _PlanFilter(Paging):
    line = text_filter("A line's id.")
    connection = text_filter("A connection's identifier.")
    state = serializers.ChoiceField([*Plan.State.values, IN_THE_INBOX], required=False)
    run = serializers.IntegerField(min_value=1, max_value=_MOST, required=False, help_text="Also gives empty plans.")


class ChoiceInput(Input):
    sentence = text_filter("The id of one of the plan's sentences.")
    status = serializers.ChoiceField(STATUS_FILTERS, required=False)
    search = text_filter("Words that must all be among its names, values and messages, in any letter case.")


class _OperationFilter(ChoiceInput, Paging):
    pass


class _ExportFilter(ChoiceInput):
    type = serializers.ChoiceField(FORMATS, default="csv")


class _RecordQuestion(Input):
    record = serializers.CharField(max_length=1000, help_text="A record's key, or an entry's id.")
    line = text_filter("Only the plans of this line, and only by the record's key.")
    silo = text_filter("The record's silo in the ledger. An id such as 42 is then not looked for in other systems.")
    before = serializers.IntegerField(min_value=1, max_value=_MOST, required=False, help_text="Only earlier plans.")


def find_plan(pk: int) -> Plan:
    if plan := Plan.objects.filter(pk=pk).first():
        return plan
    raise Http404(f"There is no plan {pk}.")


def described(plan: Plan, user: User) -> Response:
    return Response(shapes.PlanDetailSerializer(find_plan(plan.pk), context={"user": user}).data)


def choice_in(given: dict[str, Any]) -> Choice:
    return Choice(given["sentence"], given.get("status", ""), given["search"])


class Plans(Endpoint):
    @operation("list_plans", query=_PlanFilter, returns=shapes.PlanSerializer(many=True), tag=TAG)
    def get(self) -> Response:
        """List the plans, newest first

        Those without operations are listed only for `state=empty` or a `run`. `state=inbox` gives those that need a
        person.
        """
        chosen = {name: self.query[name] for name in ("line", "connection", "state", "run") if name in self.query}
        return self.page(listed_plans(**chosen), shapes.PlanSerializer)


class OnePlan(Endpoint):
    @operation("get_plan", returns=shapes.PlanDetailSerializer, tag=TAG)
    def get(self, pk: int) -> Response:
        """Get a plan's state, progress or outcome"""
        return described(find_plan(pk), self.user)


class Sentences(Endpoint):
    @operation("list_plan_sentences", query=Paging, returns=shapes.SentenceSerializer(many=True), tag=TAG)
    def get(self, pk: int) -> Response:
        """List a plan's sentences, of which each operation is in exactly one"""
        operations = Operations(find_plan(pk))
        sentences = [
            {"id": each.id, "action": each.action, "text": each.text}
            | {"count": len(each.rows), "counts": operations.counts(each.rows)}
            for each in operations.sentences
        ]
        return self.page(sentences, shapes.SentenceSerializer)


class OperationList(Endpoint):
    @operation("list_plan_operations", query=_OperationFilter, returns=shapes.OperationSerializer(many=True), tag=TAG)
    def get(self, pk: int) -> Response:
        """List a plan's operations with their outcomes, in the order of applying"""
        operations = Operations(find_plan(pk))
        return self.page(operations.selection(operations.choose(choice_in(self.query))), shapes.OperationSerializer)


class Export(Endpoint):
    @operation(
        "export_plan",
        query=_ExportFilter,
        returns={(200, "text/csv"): OpenApiTypes.BINARY, (200, _WORKBOOK): OpenApiTypes.BINARY},
        tag=TAG,
    )
    def get(self, pk: int) -> HttpResponseBase:
        """Export a plan's operations as CSV or Excel, with its approval and its tables' hashes"""
        plan, choice = find_plan(pk), choice_in(self.query)
        operations = Operations(plan)
        sheet = export.operations_sheet(operations, operations.choose(choice))
        name, about = export.file_name(plan, "operations"), export.about(plan, self.user, choice)
        return download(name, self.query["type"], *sheet, about)


class Attempts(Endpoint):
    @operation("list_plan_attempts", query=Paging, returns=shapes.AttemptSerializer(many=True), tag=TAG)
    def get(self, pk: int) -> Response:
        """List every attempt at a plan's operations, the earliest first"""
        return self.page(table_rows(attempts_table(find_plan(pk))), shapes.AttemptSerializer)


class NotUndone(Endpoint):
    @operation("list_not_undone", query=Paging, returns=shapes.NotUndoneSerializer(many=True), tag=TAG)
    def get(self, pk: int) -> Response:
        """List what an undo cannot undo, or not wholly"""
        return self.page(table_rows(lost_table(find_plan(pk))), shapes.NotUndoneSerializer)


class Decisions(Endpoint):
    @operation("list_plan_decisions", query=Paging, returns=shapes.PlanDecisionSerializer(many=True), tag=TAG)
    def get(self, pk: int) -> Response:
        """List who decided what on a plan, the earliest first"""
        return self.page(find_plan(pk).decisions.select_related("author"), shapes.PlanDecisionSerializer)


class RecordHistory(Endpoint):
    @operation("get_record_in_plans", query=_RecordQuestion, returns=shapes.RecordInPlansSerializer, tag=TAG)
    def get(self) -> Response:
        """List the operations for one record, the latest plan first"""
        history = history_of(**self.query)
        found = {
            "results": [{"plan": plan, "operation": each} for plan, each in history.entries],
            "unreadable": [plan.pk for plan in history.unreadable],
            "go_on_before": history.go_on_before,
        }
        return Response(shapes.RecordInPlansSerializer(found).data)
