"""Plans of requests to a web API, which cannot be asked how things stand."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from urllib.parse import urlencode

from collectorweb.declarations.wording import listed
from connections.drivers.web.client import Client
from connections.drivers.web.transport import Answer, UnansweredError
from connections.errors import AccessError
from connections.formats import placeholders
from connections.formats.answers import JsonContent, XmlContent
from connections.formats.json import TOP
from connections.formats.records import FormatError
from connections.fulfilment import Action, Fulfiller, NotSentError, Operation, Outcome, Result, Reversal, Values, Wish
from connections.settings.http_operations import KEY_PLACEHOLDER, HttpBounds, HttpOperation
from connections.settings.web import WebSettings

_CONTENT_TYPES = {"json": "application/json", "form": "application/x-www-form-urlencoded"}
_MOVED = (301, 307, 308)
_STILL_AT_WORK = 409
"""What a server that honours keys answers while it carries out an earlier request with that key."""
_LONGEST_KEPT = 2000
_UNKNOWNS_IN_A_ROW = 3


@dataclass(frozen=True)
class _Request:
    path: str
    query: dict[str, str]
    body: str | None


class HttpFulfiller(Fulfiller):
    def __init__(self, settings: WebSettings, bounds: HttpBounds) -> None:
        self.most_operations = bounds.most_operations
        self._bounds = bounds
        self._retries = settings.retries
        self._client = Client(settings, hurried=False)
        self._unknowns_in_a_row = 0

    def close(self) -> None:
        self._client.close()

    def plan(self, wishes: Sequence[Wish]) -> list[Operation]:
        return [_planned(self._bounds, wish.entry, _name_of(wish), wish.values, at) for at, wish in enumerate(wishes)]

    def apply(self, operations: Sequence[Operation], keys: Sequence[str], *, perhaps_sent: bool) -> Iterator[Outcome]:
        for operation, key in zip(operations, keys, strict=True):
            if self._unknowns_in_a_row >= _UNKNOWNS_IN_A_ROW and not perhaps_sent:
                # Each unknown outcome costs a person a look, so a server that is failing gets time to recover.
                raise NotSentError(f"The outcomes of {_UNKNOWNS_IN_A_ROW} requests in a row are unknown.")
            outcome = self._apply(operation, key, perhaps_sent)
            self._unknowns_in_a_row = self._unknowns_in_a_row + 1 if outcome.result is Result.UNKNOWN else 0
            yield outcome

    def _apply(self, operation: Operation, key: str, perhaps_sent: bool) -> Outcome:
        declared = self._bounds.operation(operation.entry)
        if reason := self._bounds.why_forbidden(Action.REQUEST):
            obstacle = Outcome(Result.REFUSED, reason)
        elif not declared:
            obstacle = Outcome(Result.REFUSED, self._bounds.no_such_operation(operation.entry))
        elif _digest(declared) != operation.details.get("declared"):
            obstacle = Outcome(Result.CONFLICT, f'An admin has changed "{declared.name}" since the plan was made.')
        elif declared.honours_key or not perhaps_sent:
            return self._send(declared, operation.after, key, perhaps_sent)
        return _unknown("An earlier attempt ended before its outcome was stored.", key) if perhaps_sent else obstacle

    def _send(self, declared: HttpOperation, values: Values, key: str, perhaps_sent: bool) -> Outcome:
        request = _filled(declared, values, key)
        url = self._client.url(request.path, request.query)
        content_type = {"Content-Type": _CONTENT_TYPES[declared.send_as]} if request.body else {}
        headers = {**content_type, **declared.headers, declared.key_header: key}
        tries = 0
        while True:
            tries += 1
            try:
                answer = self._client.change(
                    declared.method,
                    url,
                    accept="application/json",
                    headers=headers,
                    body=request.body,
                    try_again_on=declared.try_again,
                )
            except UnansweredError as error:
                outcome = _unknown(f"{error.advice} {error.details}.", key)
            except NotSentError as error:
                if tries > 1:
                    raise AccessError(error.advice, error.details) from None
                raise
            else:
                outcome = self._outcome(declared, answer, key, is_repeat=perhaps_sent or tries > 1)
                if answer.status < 400:
                    return outcome
            if outcome.result is not Result.UNKNOWN or not declared.honours_key or tries > self._retries:
                return outcome
            self._client.pause(tries)

    def _outcome(self, declared: HttpOperation, answer: Answer, key: str, *, is_repeat: bool) -> Outcome:
        status, words = answer.status, f"{self._client.words(answer)}."
        if status in declared.done:
            kept = {name: _text_at(answer, place)[:_LONGEST_KEPT] for name, place in declared.keep.items()}
            if lacking := [declared.keep[name] for name, text in kept.items() if not text]:
                return _unknown(f"The answer lacks {listed(lacking)}. {words}", key)
            # The rest of a good answer is not stored, as it may hold a new account's first password.
            return Outcome(Result.DONE, f"Status {status}.", {name: [text] for name, text in kept.items()} or None)
        if status in declared.already_so:
            return Outcome(Result.DONE if is_repeat else Result.ALREADY_SO, words)
        if status in _MOVED:
            return Outcome(Result.FAILED, f"A change follows no redirect. Correct the base URL or the path. {words}")
        if 400 <= status < 500 and not (is_repeat and status == _STILL_AT_WORK):
            return Outcome(Result.FAILED, words)
        return _unknown(words, key)


def reversal(bounds: HttpBounds, done: Sequence[tuple[Operation, Outcome]]) -> Reversal:
    operations, lost = [], {}
    for position, (operation, outcome) in reversed(list(enumerate(done))):
        declared = bounds.operation(operation.entry)
        if not (undoing := declared and bounds.operation(declared.undone_by)):
            lost[position] = f'The connection names no operation that undoes "{operation.entry}".'
            continue
        known = {**operation.after, **(outcome.read_back or {})}
        values = {name: known[name] for name in undoing.placeholder_names() if name in known}
        planned = _planned(bounds, undoing.name, operation.name, values, position)
        if any(name not in known for name in undoing.placeholder_names()):
            lost[position] = planned.problem
        else:
            operations.append(planned)
    return Reversal(operations, lost)


def _name_of(wish: Wish) -> str:
    return wish.record or next((texts[0][:100] for texts in wish.values.values() if texts), wish.entry)


def _planned(bounds: HttpBounds, name: str, record: str, values: Values, wish: int) -> Operation:
    operation = Operation(Action.REQUEST, name, record, after=values, wishes=[wish])
    if not (declared := bounds.operation(name)):
        return replace(operation, problem=bounds.no_such_operation(name))
    operation = replace(operation, details={"declared": _digest(declared)})
    if lacking := [name for name in declared.placeholder_names() if name not in values]:
        return replace(operation, problem=f'"{name}" needs {listed(lacking)}, for which there is no value.')
    try:
        request = _filled(declared, values, "KEY")
    except FormatError as error:
        return replace(operation, problem=str(error))
    place = f"{declared.method} /{request.path.lstrip('/')}"
    return replace(operation, place=place, problem=bounds.why_forbidden(Action.REQUEST))


def _filled(declared: HttpOperation, values: Values, key: str) -> _Request:
    values = {**values, KEY_PLACEHOLDER: [key]}
    query = {name: placeholders.filled_text(text, values) for name, text in declared.query.items()}
    if not declared.body:
        body = None
    elif declared.send_as == "form":
        fields = placeholders.parse_body(declared.body)
        body = urlencode({name: placeholders.filled_text(text, values) for name, text in fields.items()})
    else:
        body = placeholders.filled_json(placeholders.parse_body(declared.body), values)
    return _Request(placeholders.filled_path(declared.path, values), query, body)


def _digest(declared: HttpOperation) -> str:
    """Of all that decides what a request asks for, so that only what was approved is sent."""
    body = json.loads(declared.body or "null")  # Its layout does not count.
    parts = [declared.method, declared.path, declared.query, body, declared.send_as, declared.headers]
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


def _text_at(answer: Answer, place: str) -> str:
    if place.startswith("header:"):
        return answer.headers.get(place.removeprefix("header:").strip(), "")
    try:
        content = XmlContent(answer.body, "", "/*") if place.startswith("/") else JsonContent(answer.body, "", TOP)
        return content.value(place)
    except FormatError:
        return ""


def _unknown(words: str, key: str) -> Outcome:
    return Outcome(Result.UNKNOWN, f"{words} Look in the system whether the request arrived. Its key is {key}.")
