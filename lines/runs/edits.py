"""Which revision changed a component, between the run that left a base and the one that was compared with it."""

import json
import re
from typing import Any

from lines.engine.javascript.analysis import analyse_script
from lines.models import ChangeSet, Revision, Run

_MOST_REVISIONS = 50
_ONLY_FOR_PEOPLE = ("name", "description", "position", "label")


class Edits:
    def __init__(self, change_set: ChangeSet) -> None:
        self._run = change_set.run
        self._base = change_set.base
        self._earlier = Run.objects.filter(change_sets__next_base=self._base).first() if self._base else None

    def of(self, path: str) -> str:
        """Such as "revision 7 changed" or "revision 2 of "mail" added". Empty if the component is as it was."""
        *calls, name = path.split("/")
        now = _revision_at(self._run, calls)
        before = now and self._as_it_was(now, calls)
        if now is None or before is None or before == now:
            return ""
        wanted, was = _behaviour(now.document, name), _behaviour(before.document, name)
        if wanted == was:
            return ""
        between = Revision.objects.filter(line=now.line_id, pk__gt=before.pk, pk__lt=now.pk, number__isnull=False)
        for revision in between.order_by("-pk")[:_MOST_REVISIONS]:
            if _behaviour(revision.document, name) != wanted:
                break
            now = revision
        whose = f' of "{now.line_id}"' if calls else ""
        return f"{now}{whose} {'added' if was is None else 'changed'}"

    def _as_it_was(self, now: Revision, calls: list[str]) -> Revision | None:
        if self._earlier:
            return _revision_at(self._earlier, calls)
        published = Revision.objects.filter(line=now.line_id, number__isnull=False)
        return published.filter(created_at__lte=self._base.created_at).first() if self._base else None


def _revision_at(run: Run, calls: list[str]) -> Revision | None:
    """That of the line which a run reached through these calls."""
    revision: Revision | None = run.revision
    for name in calls:
        call = (revision and _component(revision.document, name)) or {}
        called = run.called.filter(line=call.get("line", ""))
        revision = (called.filter(hash=call["revision"]) if call.get("revision") else called).first()
    return revision


def _component(document: dict[str, Any], name: str) -> dict[str, Any] | None:
    return next((item for item in document["components"] if item["id"] == name), None)


def _behaviour(document: dict[str, Any], name: str) -> object:
    """All that decides what a component passes on: its settings and transitions, and the code and variables in them."""
    if (component := _component(document, name)) is None:
        return None
    ways = [way for way in document.get("transitions", ()) if way["from"] == name]
    parts = [{key: value for key, value in part.items() if key not in _ONLY_FOR_PEOPLE} for part in (component, *ways)]
    text = json.dumps(parts, ensure_ascii=False)
    code = analyse_script(document.get("script", "")).text_behind(_words(text))
    words = _words(" ".join([text, *code]))
    return parts, code, {name: value for name, value in document.get("variables", {}).items() if name in words}


def _words(text: str) -> set[str]:
    return set(re.findall(r"[\w$]+", text))
