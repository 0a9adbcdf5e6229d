"""The two uses of a form: loaded with htmx and saved as the user types, and a page with a Save button."""

from django.contrib.auth.decorators import login_not_required
from django.http import HttpResponse
from django.template import RequestContext, Template
from django.urls import include, path

from collectorweb.forms import DeclarationForm
from tests.collectorweb.forms.declared import Directory, Update

draft = {}

PAGE = """{% extends "base.html" %}
{% block head %}{% include "forms/assets.html" %}{% endblock %}
{% block content %}
  <div class="card card-body">
    <form hx-post="/panel/" hx-trigger="input, change" hx-sync="this:queue last" hx-target="#saved">
      <div hx-get="/panel/" hx-trigger="load" hx-target="this"></div>
    </form>
  </div>
  <div id="saved"></div>
{% endblock %}"""

WHOLE_PAGE = """{% extends "base.html" %}
{% block head %}{% include "forms/assets.html" %}{% endblock %}
{% block content %}
  <form method="post" class="card card-body">{% csrf_token %}{{ form }}<button>Save</button></form>
{% endblock %}"""


@login_not_required
def directory(request):
    form = DeclarationForm(Directory, draft, request.POST if request.method == "POST" else None)
    if form.is_valid():
        draft.clear()
        draft.update(form.data)
        return HttpResponse('<link rel="icon" href="data:,">Saved')
    return HttpResponse(Template(WHOLE_PAGE).render(RequestContext(request, {"form": form})))


@login_not_required
def page(request):
    return HttpResponse(Template(PAGE).render(RequestContext(request)))


@login_not_required
def panel(request):
    if request.method == "GET":
        return HttpResponse(DeclarationForm(Update, draft, check=True, previews=True, suggest=suggest).render())
    form = DeclarationForm(Update, draft, request.POST)
    draft.clear()
    draft.update(form.data)
    return HttpResponse(form.marks())


def suggest(path, kind):
    return ["login", "groups"] if kind.name == "ATTRIBUTE" else None


urlpatterns = [
    path("page/", page),
    path("panel/", panel),
    path("directory/", directory),
    path("", include("collectorweb.urls")),
]
