"""Starts runs from the editor, and tells how they go."""

import json
from collections.abc import Mapping

from django.contrib.auth.models import User
from django.db import transaction

from lines.components.document import Data, content_hash, data_of, definition_of
from lines.models import Line, Revision, Run
from lines.runs.publishing import require_in_use
from lines.runs.queue import enqueue, run_variables
from lines.sensitive.guards import require_may_publish


@transaction.atomic
def queue_draft(line: Line, document: Data, user: User, variables: Mapping[str, str]) -> Run:
    """A dry run of a draft that has been checked, with the connections granted to `user`. It publishes nothing."""
    require_in_use(line)
    document = data_of(definition_of(document))
    require_may_publish(line.id, document)
    known = {"line": line, "hash": content_hash(document), "author": user}
    revision = Revision.objects.filter(**known).first()
    revision = revision or Revision.objects.create(**known, text=json.dumps(document, ensure_ascii=False))
    values = run_variables(revision, variables)
    run = Run.objects.create(line=line, revision=revision, started_by=user, variables=values, dry_run=True)
    enqueue(run)
    return run


def variables_of(line: Line, document: Data) -> list[tuple[str, str]]:
    """With the values that a run has unless it is given others."""
    own = document.get("variables")
    return [(name, line.server_variables.get(name, own[name])) for name in own] if isinstance(own, dict) else []


def counts_on(document: Data, run: Run) -> list[int | None]:
    """For each transition of a draft, how many records crossed it in a run, if the run had it too."""
    ran = {item["path"]: dict(item["crossed"]) for item in run.components if "crossed" in item}
    counts: dict[tuple[str, ...], list[int]] = {}
    for index, transition in enumerate(run.revision.document.get("transitions", ())):
        if transition["from"] in ran:
            counts.setdefault(_identity(transition), []).append(ran[transition["from"]].get(index, 0))
    return [found.pop(0) if (found := counts.get(_identity(item))) else None for item in document["transitions"]]


def _identity(transition: Data) -> tuple[str, ...]:
    return transition["from"], transition["to"], transition.get("carries") or "all", transition.get("condition", "")
