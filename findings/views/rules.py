"""The table of rules on separation of duties."""

import json
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_GET, require_POST

from collectorweb.declarations.wording import counted
from collectorweb.errors import Explained, Refused
from collectorweb.roles import Request, Role, requires
from findings import rules
from findings.forms import RuleForm, RulesFileForm
from findings.models import RuleTable
from findings.reports.rules import Row, changes_between, exported, grouped
from findings.views.common import explanations_shown, number_in, show
from ledger.reading import Ledger
from lines.views.common import PAGE_SIZE

_VERSIONS_SHOWN = 10


@requires()
@require_GET
def rule_table(request: Request) -> HttpResponseBase:
    if "export" in request.GET:
        version = number_in(request.GET.get("version"))
        table = get_object_or_404(RuleTable, pk=version) if version else rules.current()
        return exported(table.rows if table else [], request.GET["export"])
    return _page(request)


@requires(Role.EDITOR)
@require_POST
def add(request: Request) -> HttpResponse:
    form, table = RuleForm(request.POST), rules.current()
    if form.is_valid():
        rows, name = table.rows if table else [], form.cleaned_data["rule"]
        try:
            if any(row["rule"] == name for row in rows):
                raise Refused(f'There is a rule "{name}" already. Choose another name, or remove that one first.')
            if lacking := rules.unknown(Ledger.at(), form.rows()):
                raise Refused(f'The ledger has no group or permission with the name or id "{lacking[0]["access"]}".')
            rules.save_rules(request.user, [*rows, *form.rows()], seen=table.pk if table else 0)
        except Explained as error:
            form.add_error(None, str(error))
        else:
            messages.success(request, f'Added the rule "{name}".')
            return redirect("rules")
    return _page(request, rule_form=form)


@requires(Role.EDITOR)
@require_POST
def remove(request: Request) -> HttpResponse:
    table, name = rules.current(), request.POST.get("rule", "")
    with explanations_shown(request):
        kept = [row for row in table.rows if row["rule"] != name] if table else []
        if table is None or kept == table.rows:
            raise Refused("That rule has been removed already.")
        rules.save_rules(request.user, kept, seen=table.pk)
        messages.success(request, f'Removed the rule "{name}". Its findings are withdrawn, and not fixed.')
    return redirect("rules")


@requires(Role.EDITOR)
@require_POST
def upload(request: Request) -> HttpResponse:
    """Shows what a file would change. `replace` then gets its rows."""
    form, table = RulesFileForm(request.POST, request.FILES), rules.current()
    if form.is_valid():
        file = form.cleaned_data["file"]
        try:
            rows = rules.read_rules(file, file.name)
            lacking = _unknown(rows)
            return show(
                request,
                "rules_upload",
                "rules",
                changes=changes_between(grouped(table.rows if table else []), grouped(rows, lacking)),
                lacking=len(lacking),
                rows=json.dumps(rows),
                file_name=file.name,
                seen=table.pk if table else 0,
            )
        except Explained as error:
            form.add_error("file", str(error))
    return _page(request, file_form=form)


@requires(Role.EDITOR)
@require_POST
def replace(request: Request) -> HttpResponse:
    with explanations_shown(request):
        name, seen = request.POST.get("file_name", ""), number_in(request.POST.get("seen")) or 0
        table = rules.save_rules(request.user, _rows_in(request.POST.get("rows", "")), name, seen)
        messages.success(request, f"The table now has {counted(len(grouped(table.rows)), 'rule')}.")
    return redirect("rules")


def _rows_in(text: str) -> list[Row]:
    try:
        return [{name: str(row.get(name, "")) for name in rules.COLUMNS} for row in json.loads(text)]
    except (ValueError, TypeError, AttributeError, RecursionError):
        raise Refused("The form was not whole. Upload the file again.") from None


def _unknown(rows: list[Row]) -> list[Row]:
    return rules.unknown(Ledger.at(), rows) if rows else []


def _page(request: Request, **forms: Any) -> HttpResponse:
    table, lacking, trouble = rules.current(), [], ""
    rows, sought = table.rows if table else [], request.GET.get("q", "").strip()
    try:
        lacking = _unknown(rows)
    except Explained as error:
        trouble = str(error)
    listed = [rule for rule in grouped(rows, lacking) if rule.mentions(sought)]
    listed.sort(key=lambda rule: not rule.names_unknown_access)
    return show(
        request,
        "rules",
        "rules",
        **{"rule_form": RuleForm(), "file_form": RulesFileForm()} | forms,
        table=table,
        search=sought,
        page=Paginator(listed, PAGE_SIZE).get_page(request.GET.get("page")),
        lacking=len(lacking),
        trouble=trouble,
        versions=RuleTable.objects.select_related("author").defer("rows")[:_VERSIONS_SHOWN],
    )
