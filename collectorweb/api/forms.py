"""Lets an operation check a request with the form of a page, so that the two cannot disagree."""

from collections.abc import Mapping

from django.forms import BaseForm
from rest_framework.exceptions import ValidationError


def require_valid(form: BaseForm, paths: Mapping[str, tuple[str, ...]]) -> None:
    """`paths` says where a field stands in the request, if that is not under its own name."""
    if form.is_valid():
        return
    problems: dict[str, object] = {}
    for field, errors in form.errors.items():
        *parents, name = paths.get(field, (field,))
        place = problems
        for parent in parents:
            place = place.setdefault(parent, {})  # type: ignore[assignment]
        place[name] = list(errors)
    raise ValidationError(problems)  # type: ignore[arg-type]
