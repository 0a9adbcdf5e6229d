"""What the findings' pages share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from collectorweb.errors import Explained
from collectorweb.roles import Request
from findings.models import Check
from findings.saving import all_checks


def show(request: Request, template: str, section: str, **context: Any) -> HttpResponse:
    """`section` is the tab that the page belongs to."""
    return render(request, f"findings/{template}.html", {"section": section, **context})


def find_check(check_id: str) -> Check:
    return get_object_or_404(all_checks(), pk=check_id)


def number_in(text: str | None) -> int | None:
    """That of a row or a revision, as a form gives it."""
    return int(text) if text and text.isascii() and text.isdecimal() and len(text) < 19 else None


@contextmanager
def explanations_shown(request: Request) -> Iterator[None]:
    """Leaves the block at an error that is written for people, which the next page shows."""
    try:
        yield
    except Explained as error:
        messages.error(request, str(error))
