"""Modules that have moved since a release. Queued tasks and people's scripts still name them as that release did."""

import sys
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

MOVED = {
    "lines.ledger": "ledger",
    "lines.ledger.concepts": "ledger.concepts",
    "lines.ledger.queries": "ledger.queries",
    "lines.ledger.reading": "ledger.reading",
    "lines.models.destinations": "notifications.models",
    "lines.models.schedules": "operations.models",
    "lines.models.tokens": "collectorweb.models",
    "lines.notifications": "notifications",
    "lines.notifications.notices": "notifications.notices",
    "lines.notifications.sending": "notifications.sending",
    "lines.runs.cluster": "operations.cluster",
    "lines.runs.cron": "operations.cron",
    "lines.runs.retention": "operations.retention",
    "lines.runs.scheduling": "operations.scheduling",
    "lines.runs.sweeping": "operations.sweeping",
    "lines.runs.upkeep": "operations.upkeep",
    "lines.views.differences": "lines.editor.differences",
}


class _Forwarder(MetaPathFinder, Loader):
    def find_spec(self, name: str, *where: object, **more: object) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in MOVED else None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(MOVED[module.__name__])


def answer_to_released_names() -> None:
    sys.meta_path.insert(0, _Forwarder())
