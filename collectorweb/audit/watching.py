"""Lets the log follow a model's rows, so that no page, API call or command can change one unnoticed."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from django.db import models
from django.db.models import signals

from collectorweb import sight
from collectorweb.audit import origins
from collectorweb.audit.recording import differences, record
from collectorweb.models.audit import AuditKind

Row = TypeVar("Row", bound=models.Model)


def on_new(model: type[Row]) -> Callable[[Callable[[Row], None]], Callable[[Row], None]]:
    """Calls the function for each row that is added, within its transaction. A restore adds none."""

    def connect(function: Callable[[Row], None]) -> Callable[[Row], None]:
        def saved(instance: Row, created: bool, raw: bool, **_: Any) -> None:
            if created and not raw:
                function(instance)

        signals.post_save.connect(saved, model, weak=False)
        return function

    return connect


@dataclass(frozen=True)
class _State:
    name: str
    url: str
    settings: Mapping[str, object]


@dataclass(frozen=True)
class Watch(Generic[Row]):
    """Gives a row one entry for all that a request or a command did to it, with its settings before and after.

    It compares what is stored at the end, so a change that was taken back leaves nothing.
    """

    model: type[Row]
    kind: AuditKind
    noun: str
    settings: Callable[[Row], Mapping[str, object]]
    """By their labels. A secret goes as a `Secret`."""
    name: Callable[[Row], str] = str

    def start(self) -> "Watch[Row]":
        signals.pre_save.connect(self._before, self.model, weak=False)
        signals.pre_delete.connect(self._before, self.model, weak=False)
        signals.post_save.connect(self._saved, self.model, weak=False)
        for field in self.model._meta.many_to_many:
            signals.m2m_changed.connect(self._before, getattr(self.model, field.name).through, weak=False)
        return self

    def expect_change(self, row: Row) -> None:
        """Call this before a change that sends no signal, such as a queryset's `update`."""
        if row.pk is not None:
            self._remember(row.pk, lambda: self._state(row.pk))

    def _before(self, instance: models.Model, **_: Any) -> None:
        if isinstance(instance, self.model):
            self.expect_change(instance)

    def _saved(self, instance: Row, created: bool, **_: Any) -> None:
        if created:
            self._remember(instance.pk, lambda: None)

    def _remember(self, pk: object, state: Callable[[], _State | None]) -> None:
        waiting = origins.current().comparisons
        if waiting is not None and (self, pk) not in waiting:
            before = state()
            waiting[self, pk] = lambda by: self._compare(before, self._state(pk), by)

    @sight.seeing_every_team()
    def _state(self, pk: object) -> _State | None:
        row = self.model._base_manager.filter(pk=pk).first()
        if row is None:
            return None
        url = row.get_absolute_url() if hasattr(row, "get_absolute_url") else ""
        return _State(self.name(row), url, self.settings(row))

    def _compare(self, before: _State | None, after: _State | None, by: str | None) -> None:
        changes = differences(before.settings if before else {}, after.settings if after else {})
        if (known := after or before) and (changes or not (before and after)):
            verb = "changed" if before and after else "created" if after else "deleted"
            url = after.url if after else ""
            record(self.kind, f"{verb} the {self.noun}", known.name, by=by, changes=changes, url=url)


@contextmanager
def watching(origin: origins.Origin) -> Iterator[None]:
    """Surrounds a request or a command."""
    origin.comparisons = {}
    with origins.coming_from(origin):
        try:
            yield
        finally:
            compare_now()


def compare_now(by: str | None = None) -> None:
    """Writes the entries for the watched rows that have changed so far. `by` is as for `record`."""
    waiting = origins.current().comparisons or {}
    while waiting:
        waiting.pop(next(iter(waiting)))(by)
