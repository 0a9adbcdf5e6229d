"""A reviewer's questions, and their answers."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import attrgetter
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_http_methods, require_safe

from collectorweb.errors import Refused
from reviews.deciding import decide
from reviews.describing import Item
from reviews.models import Choice
from reviews.views.deciding.entering import Visit, for_a_reviewer, is_from_the_script
from reviews.views.deciding.forms import MAX_NOTE_CHARACTERS, AnswerForm

QUESTIONS_ON_A_PAGE = 30
ROWS_UNFOLDED = 100
_ROWS_WITHOUT_A_SEARCH = 12
_PASSED_SHOWN = 50
_MOST_PARTS = 300
_ACCOUNT = attrgetter("person", "system", "login")
_PART = re.compile(r"(question|row)-([0-9]{1,9})")
_SAVED: dict[str, str] = {Choice.KEEP: "Saved: keep.", Choice.REVOKE: "Saved: revoke."}


def context_of(visit: Visit, **more: Any) -> dict[str, Any]:
    round = visit.reviewer.round
    shared = {"visit": visit, "round": round, "campaign": round.campaign, "longest_note": MAX_NOTE_CHARACTERS}
    return shared | {"is_overdue": round.is_open and timezone.localdate() > round.due_on} | more


@require_safe
@for_a_reviewer
def questions(request: HttpRequest, visit: Visit) -> HttpResponse:
    """The open questions have no second page, as each answer would move some from it to the first, unseen."""
    only_open = request.GET.get("show") == "open"
    every = Paginator(visit.desk.questions(only_open=only_open), QUESTIONS_ON_A_PAGE)
    page = every.get_page(1 if only_open else request.GET.get("page"))
    passed = visit.desk.passed()
    context = context_of(
        visit,
        page=page,
        only_open=only_open,
        singled_out=[question for question in page if not question.is_routine],
        routine=[question for question in page if question.is_routine],
        counts=visit.desk.counts,
        passed=passed[:_PASSED_SHOWN],
        more_passed=max(len(passed) - _PASSED_SHOWN, 0),
    )
    return render(request, "reviews/deciding/questions.html", context)


@require_http_methods(["GET", "HEAD", "POST"])
@for_a_reviewer
def question(request: HttpRequest, visit: Visit, number: int) -> HttpResponse:
    """GET unfolds it, and POST answers it or one of its rows."""
    try:
        return _answer(request, visit, number) if request.method == "POST" else _unfold(request, visit, number)
    except Refused as error:
        if is_from_the_script(request):
            return JsonResponse({"refusal": str(error)}, status=409)
        messages.error(request, f"Not saved. {error}" if request.method == "POST" else str(error))
        return redirect(visit.address)


def _unfold(request: HttpRequest, visit: Visit, number: int) -> HttpResponse:
    search = request.GET.get("search", "")[:200].strip()
    asked = visit.desk.question(number)
    rows = Paginator(visit.desk.items(number, search), ROWS_UNFOLDED).get_page(request.GET.get("page"))
    context = context_of(visit, question=asked, rows=rows, accounts=list(_by_account(rows)), search=search)
    context["searchable"] = asked.size > _ROWS_WITHOUT_A_SEARCH
    if is_from_the_script(request):
        return JsonResponse({"parts": render_to_string("reviews/deciding/rows.html", context, request)})
    return render(request, "reviews/deciding/unfolded.html", context)


def _by_account(items: Iterable[Item]) -> Iterator[tuple[Item, list[Item], bool]]:
    """Each account's first item, all its items, and whether any of them is an exception."""
    for _, group in groupby(sorted(items, key=_ACCOUNT), _ACCOUNT):
        own = list(group)
        yield own[0], own, any(item.choice != Choice.UNDECIDED and not item.together for item in own)


def _answer(request: HttpRequest, visit: Visit, number: int) -> HttpResponse:
    given = AnswerForm(request.POST).values()
    choice, item, comment = Choice(given["choice"]), given["item"], given["comment"]
    decide(visit.reviewer, number, choice, item=item, comment=comment, size=given["size"], user=visit.user)
    own_part = f"question-{number}" if item is None else f"row-{item}"
    if not is_from_the_script(request):
        came_from = request.headers.get("Referer", "")
        page = came_from if url_has_allowed_host_and_scheme(came_from, request.get_host()) else visit.address
        return redirect(f"{page}#{own_part}")
    counts = visit.desk.counts
    names = dict.fromkeys([own_part, f"question-{number}", *request.POST.getlist("shown")[:_MOST_PARTS]])
    context = context_of(visit, counts=counts, **_shown(visit, names))
    now = visit.desk.question(number) if item is None else visit.desk.item(item)
    said = "Your note was saved." if comment is not None else _SAVED.get(now.choice, "Your answer was taken back.")
    announcement = f"{said} {counts.answered:,} of {counts.questions:,} answered."
    parts = render_to_string("reviews/deciding/parts.html", context, request)
    return JsonResponse({"parts": parts, "announcement": announcement})


def _shown(visit: Visit, names: Iterable[str]) -> dict[str, list[Any]]:
    """The questions and rows that a page shows, as they now are. Those that are no longer theirs are left out."""
    parts = [part for name in names if (part := _PART.fullmatch(name))]
    questions, rows = ([int(part[2]) for part in parts if part[1] == kind] for kind in ("question", "row"))
    return {"questions": visit.desk.questions_among(questions), "rows": visit.desk.items_among(rows)}
