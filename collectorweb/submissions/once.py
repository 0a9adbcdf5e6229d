"""A form that is sent twice acts once.

Whoever first stores a submission's row goes on to the view. A second request waits for the first to end, and gets the
same answer: after a double click the browser shows only that one. One that comes later is told that it was done.
"""

import hashlib
import json
from datetime import timedelta
from time import sleep
from typing import TypeVar

from django.contrib import messages
from django.db import IntegrityError, transaction
from django.db.models import Q
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils import timezone
from pydantic import BaseModel

from collectorweb.models import Submission
from collectorweb.sealing import seal_for, unseal_for
from collectorweb.submissions.holding import page_of

SAME_ANSWER_FOR = timedelta(seconds=10)
LONGEST_WAIT = timedelta(seconds=30)
REMEMBERED_FOR = timedelta(days=30)
_DONE = "This form had been sent already, so nothing was done a second time."

_Response = TypeVar("_Response", bound=HttpResponseBase)


class _Answer(BaseModel):
    status: int
    headers: dict[str, str]
    page: str
    messages: list[tuple[int, str]]


def acted(response: _Response) -> _Response:
    """Marks a page that follows a change. Any other page is taken for a refusal, after which one may try again."""
    vars(response)["acted"] = True
    return response


class Attempt:
    """One sending of one drawing of a form, filled in one way."""

    def __init__(self, request: HttpRequest) -> None:
        self._request = request
        # The answer may hold a new token. It is sealed with this, of which the database has only the hash.
        self._fingerprint = _fingerprint(request)
        self._key = hashlib.sha256(self._fingerprint.encode()).hexdigest()
        self._row = Submission.objects.filter(pk=self._key)

    def begin(self) -> HttpResponse | None:
        """None if the view is to act, and else the answer to a repeat."""
        _forget_old()
        while True:
            earlier, now = self._row.first(), timezone.now()
            if earlier is None:
                if self._claim():
                    return None
            elif earlier.ended_at is None:
                if now - earlier.started_at > LONGEST_WAIT:
                    return render(self._request, "submissions/unfinished.html", {"page": page_of(self._request)})
                sleep(0.1)
            elif now - earlier.ended_at < SAME_ANSWER_FOR and (answer := unseal_for(self._fingerprint, earlier.answer)):
                return self._repeat(_Answer.model_validate_json(answer))
            elif earlier.next_page:
                messages.info(self._request, _DONE)
                return redirect(earlier.next_page)
            else:
                self._row.filter(ended_at=earlier.ended_at).delete()

    def end(self, response: HttpResponseBase) -> None:
        is_html = response.get("Content-Type", "").startswith("text/html")
        if not (isinstance(response, HttpResponse) and is_html) or "Content-Disposition" in response:
            self._row.delete()  # A download may be asked for again.
            return
        said = _waiting_messages(self._request)
        if "Location" in response:
            next_page = "" if any(level == messages.ERROR for level, _ in said) else response["Location"]
        else:
            next_page = self._request.get_full_path() if vars(response).get("acted") else ""
        page = response.getvalue().decode()
        answer = _Answer(status=response.status_code, headers=dict(response.items()), page=page, messages=said)
        sealed = seal_for(self._fingerprint, answer.model_dump_json().encode())
        self._row.update(ended_at=timezone.now(), next_page=next_page, answer=sealed)

    def _claim(self) -> bool:
        try:
            with transaction.atomic():
                Submission.objects.create(pk=self._key)
        except IntegrityError:
            return False
        return True

    def _repeat(self, answer: _Answer) -> HttpResponse:
        waiting = _waiting_messages(self._request)
        for level, text in answer.messages:
            if (level, text) not in waiting:
                messages.add_message(self._request, level, text)
        if "Location" in answer.headers:
            messages.info(self._request, _DONE)
        return HttpResponse(answer.page, status=answer.status, headers=answer.headers)


def _fingerprint(request: HttpRequest) -> str:
    fields = sorted((name, values) for name, values in request.POST.lists() if name != "csrfmiddlewaretoken")
    files = []
    for field in sorted(request.FILES):
        for file in request.FILES.getlist(field):
            content = hashlib.sha256()
            for chunk in file.chunks():
                content.update(chunk)
            file.seek(0)
            files.append((field, file.name, content.hexdigest()))
    return hashlib.sha256(json.dumps([request.user.pk, request.get_full_path(), fields, files]).encode()).hexdigest()


def _waiting_messages(request: HttpRequest) -> list[tuple[int, str]]:
    """Those that the next page will show. Looking at them would count as showing them."""
    storage = messages.get_messages(request)
    if getattr(storage, "used", True):
        return []
    found = [(message.level, str(message)) for message in storage]
    storage.used = False  # type: ignore[union-attr]
    return found


def _forget_old() -> None:
    now = timezone.now()
    past = Q(ended_at__lt=now - SAME_ANSWER_FOR)
    Submission.objects.filter(Q(started_at__lt=now - REMEMBERED_FOR) | past & Q(next_page="")).delete()
    Submission.objects.filter(past).exclude(answer="").update(answer="")
