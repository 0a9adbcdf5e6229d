"""Rules and decisions as tests state them."""

from django.contrib.auth.models import User

from ledger.models import OwnerEntry
from ledger.owners.entries import Decision, Named, decide, save_rules
from ledger.rules import Comparison, Rule, RuleSet
from tests.ledger.support import load, march, rows_of

NUMBER = Rule(Comparison.NUMBER, "number", "id")
MAIL = Rule(Comparison.MAIL, "mail", "mail")
LOGIN = Rule(Comparison.PATTERN, "login", "{given_name:1}{surname}")


def people(text, day=None, **options):
    return load("identity", text, at=day and march(day), force=True, **options)


def accounts(text, day=None, **options):
    return load("account", text, at=day and march(day), force=True, **options)


def _dated(entries, day):
    if day:
        OwnerEntry.objects.filter(number__in=[entry.number for entry in entries]).update(at=march(day, 12))
    return entries


def someone(name="rita"):
    return User.objects.get_or_create(username=name)[0]


def rules(*chosen, day=None, silo="main", seen=None, **exempt):
    return _dated(save_rules(someone("ed"), {silo: RuleSet(chosen, **exempt)}, seen), day)


def decided(kind, keys, owner=None, day=None, seen=None, reason="", silo="main"):
    chosen = [Named(silo, key) for key in keys.split()]
    return _dated(decide(someone(), [Decision(kind, chosen, owner and Named("main", owner), reason)], seen), day)


def owners(day=None):
    """Each account's identity, as the view `accounts` has it."""
    return dict(rows_of("SELECT id, CASE WHEN identity_silo IS NOT NULL THEN identity END FROM accounts", day))


def questions(day=None):
    return dict(rows_of("SELECT id, question FROM account_owners WHERE question IS NOT NULL", day))
