"""The database's rows as JSON Lines.

Django's own dump cuts times to milliseconds, and can only be loaded into the newest schema.
"""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO, Any

from django.apps.registry import Apps
from django.core.management.color import no_style
from django.db import connection, models

from collectorweb import registry

Model = type[models.Model]

_APPS_LEFT_OUT_OF_BACKUPS = {"axes", "contenttypes", "django_q", "sessions"}


def models_to_back_up(apps: Apps) -> dict[str, Model]:
    """Without sessions, queued tasks and whatever else an installation makes anew."""
    every = apps.get_models(include_auto_created=True)
    named = {
        model._meta.label_lower: model for model in every if model._meta.app_label not in _APPS_LEFT_OUT_OF_BACKUPS
    }
    return {label: model for label, model in named.items() if label not in registry.models_left_out_of_backups}


@contextmanager
def one_moment() -> Iterator[None]:
    """Every query inside sees the same state, and no writer waits. `atomic` would take SQLite's write lock."""
    begin = "BEGIN DEFERRED" if connection.vendor == "sqlite" else "BEGIN ISOLATION LEVEL REPEATABLE READ"
    with connection.cursor() as cursor:
        cursor.execute(begin)
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def write_rows(model: Model, file: IO[bytes]) -> None:
    for row in model._base_manager.order_by("pk").values().iterator():
        file.write(json.dumps(row, default=str).encode() + b"\n")


def read_rows(model: Model, file: IO[bytes]) -> None:
    fields: dict[str, Any] = {field.attname: field for field in model._meta.concrete_fields}
    for line in file:
        row = {name: fields[name].to_python(value) for name, value in json.loads(line).items()}
        # A raw save leaves the times that `auto_now` would replace.
        model(**row).save_base(raw=True, force_insert=True)


def continue_numbering(loaded: Iterable[Model]) -> None:
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), list(loaded)):
            cursor.execute(statement)
