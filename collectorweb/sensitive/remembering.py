"""Works out once for each request what is hidden, since a page asks for every table and query set that it opens."""

import threading
from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, ParamSpec, TypeVar, cast

from django.core.signals import request_finished, request_started
from django.dispatch import receiver

from collectorweb import sight

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")
_of_this_thread = threading.local()


def once_a_request(ask: Callable[Arguments, Answer]) -> Callable[Arguments, Answer]:
    """For each sight and each set of arguments. Outside a request, nothing is remembered."""

    @wraps(ask)
    def remembered(*arguments: Arguments.args, **named: Arguments.kwargs) -> Answer:
        answers: dict[Hashable, object] | None = getattr(_of_this_thread, "answers", None)
        if answers is None:
            return ask(*arguments, **named)
        key = ask, sight.current(), arguments, tuple(named.items())
        if key not in answers:
            answers[key] = ask(*arguments, **named)
        return cast(Answer, answers[key])

    return remembered


@receiver(request_started)
def _begin(**_: Any) -> None:
    _of_this_thread.answers = {}


@receiver(request_finished)
def _forget(**_: Any) -> None:
    _of_this_thread.answers = None
