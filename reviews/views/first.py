"""The addresses that mail and sign-in lead to. No round can be started yet, so none has anything to show."""

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from collectorweb.roles import Request, requires


def my_reviews(request: HttpRequest) -> HttpResponse:
    return render(request, "reviews/deciding/mine.html")


@login_not_required
def link(request: HttpRequest) -> HttpResponse:
    return my_reviews(request)


def review(request: HttpRequest, pk: int) -> HttpResponse:
    return my_reviews(request)


@requires()
def campaign(request: Request, pk: str) -> HttpResponse:
    return my_reviews(request)
