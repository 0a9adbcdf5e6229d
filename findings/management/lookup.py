from django.core.management.base import CommandError

from collectorweb.declarations.wording import did_you_mean, listed
from findings.models import Check
from findings.saving import all_checks


def find_check(name: str) -> Check:
    checks = all_checks().in_bulk()
    if name not in checks:
        hint = did_you_mean(name, checks) or f" The checks are {listed(checks)}."
        raise CommandError(f'There is no check "{name}".{hint}')
    return checks[name]
