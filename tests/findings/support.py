"""Plays nights on a clock of its own, and reads the findings as plain values."""

from datetime import timedelta

from django.contrib.auth.models import User

from findings.checks.documents import definition_of
from findings.evaluation import evaluate
from findings.models import Check, Finding
from findings.saving import all_checks, save_check, switch_check
from tests.ledger import support
from tests.ledger.support import march


class Clock:
    """Stands in for `timezone.now`. It starts on 1 March 2024, and each look moves it on a little."""

    def __init__(self):
        self.moment = march(1)

    def __call__(self):
        self.moment += timedelta(milliseconds=1)
        return self.moment

    def pass_days(self, days):
        self.moment += timedelta(days=days)


def load(concept, text, **options):
    """Inside a test's transaction nothing follows a commit by itself."""
    done = support.load(concept, text, force=options.pop("force", True), **options)
    evaluate()
    return done


def only(*names):
    """Switches the other checks off."""
    for check in all_checks().exclude(pk__in=names):
        switch_check(None, check, on=False)


def check(name):
    return Check.objects.select_related("revision", "evaluation").get(pk=name)


def save(name="own", **settings):
    saved = save_check(None, definition_of({"id": name, "title": "Own", **settings}))
    evaluate()
    return saved


def tune(name, parameters=None, **settings):
    document = all_checks().get(pk=name).current.document | settings
    for parameter in document.get("parameters", ()):
        parameter["value"] = (parameters or {}).get(parameter["name"], parameter.get("value", ""))
    save_check(None, definition_of(document))
    evaluate()


def findings(name="leavers", **filters):
    return Finding.objects.filter(of_check=name, **filters).order_by("record_id", "pk")


def states(name="leavers"):
    """By the record's id. A question mark says that the finding is not checked."""
    return {each.record_id: each.state + "?" * bool(each.not_checked) for each in findings(name)}


def sentences(name):
    assert check(name).evaluation.found is not None, check(name).not_checked
    return sorted(findings(name, state="open").values_list("sentence", flat=True))


def history(finding):
    return list(finding.events.values_list("kind", flat=True))


def user(name="rita", **fields):
    found, _ = User.objects.get_or_create(username=name, defaults=fields)
    found.groups.add(found.groups.model.objects.get_or_create(name="reviewer")[0])
    return found
