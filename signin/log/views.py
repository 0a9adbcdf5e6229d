from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.views.decorators.http import require_safe

from collectorweb.audit.chain import verify
from collectorweb.errors import Refused
from collectorweb.models import AuditEntry
from collectorweb.models.audit import AuditKind
from collectorweb.roles import Request, Role, requires
from signin.log.searching import Search

_PER_PAGE = 50


class SearchForm(forms.Form):
    search = forms.CharField(label="Words", required=False, max_length=200, widget=forms.SearchInput)
    kind = forms.ChoiceField(required=False, choices=[("", "Any"), *AuditKind.choices])
    actor = forms.CharField(label="Who", required=False, max_length=200)
    first_day = forms.DateField(label="From", required=False, widget=forms.DateInput({"type": "date"}))
    last_day = forms.DateField(label="To", required=False, widget=forms.DateInput({"type": "date"}))


@requires(Role.ADMIN)
@require_safe
def entries(request: Request) -> HttpResponseBase:
    form = SearchForm(request.GET)
    found: QuerySet[AuditEntry] = AuditEntry.objects.none()
    if form.is_valid():
        search = Search(**form.cleaned_data)
        found = search.entries()
        if "export" in request.GET:
            try:
                return search.exported(request.GET["export"])
            except Refused as error:
                messages.error(request, str(error))
    page = Paginator(found, _PER_PAGE).get_page(request.GET.get("page"))
    return render(request, "signin/audit.html", {"form": form, "page": page})


@requires(Role.ADMIN)
@require_safe
def check(request: Request) -> HttpResponse:
    digest = request.GET.get("digest", "").strip().lower()
    return render(request, "signin/audit_check.html", {"verdict": verify(digest), "digest": digest})
