"""A plan's first page: where it stands, its sentences, and what went wrong."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.http import require_safe

from collectorweb.roles import Request, requires
from connections.models import Connection
from lines.engine.tables import UnreadableTable
from plans import review
from plans.models import ACTIVE, Decision, Plan, Status
from plans.reading import lost_table
from plans.reports.choosing import offers
from plans.reports.operations import Operations, ShownOperation
from plans.reports.sentences import Sentence
from plans.reports.wording import Tally, tallies
from plans.views.common import find_plan, plan_context

_EXAMPLES = 3
_TROUBLES_SHOWN = 5
_LONG_WAIT_SECONDS = 15
_SET_APART = (Status.UNKNOWN, Status.FAILED, Status.CONFLICT, Status.REFUSED, Status.SKIPPED, Status.LEFT_OUT)


@dataclass(frozen=True)
class _ShownSentence:
    sentence: Sentence
    examples: list[ShownOperation]
    tallies: list[Tally]
    offers: dict[str, int]

    @property
    def more(self) -> int:
        return len(self.sentence.rows) - len(self.examples)


@requires()
@require_safe
def summary(request: Request, pk: int) -> HttpResponseBase:
    plan = find_plan(pk)
    context = plan_context(request, plan, "summary") | _progress(plan)
    context |= {
        "connection": Connection.objects.filter(identifier=plan.connection).first(),
        "follower": plan.followers.exclude(committed_at=None).first(),
        "undos": plan.undos.all(),
        "undo_is_open": plan.undos.filter(state__in=[Plan.State.WAITING, *ACTIVE]).exists(),
        "verdict": plan.decisions.filter(kind__in=[Decision.Kind.APPROVED, Decision.Kind.REJECTED]).last(),
        "asked": plan.decisions.filter(kind=Decision.Kind.UNDO_ASKED).last() if plan.undoes_id else None,
        "why_not": review.why_not_approve(plan, request.user) if "reject" in context["allowed"] else "",
    }
    try:
        context |= _contents(Operations(plan), context["allowed"])
    except UnreadableTable as error:
        context["unreadable"] = str(error)
    return render(request, "plans/summary.html", context)


@requires()
@require_safe
def progress(request: Request, pk: int) -> HttpResponse:
    plan = find_plan(pk)
    if not plan.is_active:
        return HttpResponse(headers={"HX-Refresh": "true"})
    return render(request, "plans/progress.html", plan_context(request, plan, "summary") | _progress(plan))


def _progress(plan: Plan) -> dict[str, Any]:
    untried = sum(plan.counts.get(status, 0) for status in (Status.LEFT_OUT, Status.DISMISSED))
    return {
        "to_go_through": plan.operations - untried,
        "gone_through": plan.operations - untried - plan.pending,
        "waited_long": (timezone.now() - plan.due_at).total_seconds() > _LONG_WAIT_SECONDS,
    }


def _contents(operations: Operations, allowed: set[str]) -> dict[str, Any]:
    plan, every = operations.plan, np.arange(len(operations))
    sentences, to_do = [], []
    for sentence in operations.sentences:
        counts, examples = operations.counts(sentence.rows), operations.fetch(sentence.rows[:_EXAMPLES])
        sentences.append(_ShownSentence(sentence, examples, tallies(plan, counts), offers(allowed, counts)))
        if counts[Status.PENDING]:
            to_do.append(sentence.phrase.of(counts[Status.PENDING]))
    set_apart = [
        {"status": status.value, "count": len(rows), "first": operations.fetch(rows[:_TROUBLES_SHOWN])}
        for status in _SET_APART
        if len(rows := operations.with_status(every, status))
    ]
    return {
        "sentences": sentences,
        "to_do": to_do,
        "offers": offers(allowed, operations.counts()),
        "set_apart": set_apart,
        "lost": lost_table(plan).slice(0, _TROUBLES_SHOWN).to_pylist() if plan.lost else [],
    }
