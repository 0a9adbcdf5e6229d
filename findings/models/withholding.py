from typing import Any, ClassVar

from django.db.models import QuerySet
from django.utils.module_loading import import_string

from collectorweb import sight


def withheld_checks() -> frozenset[str]:
    """Those whose findings are hidden from the present sight. `findings.sensitive` reads these models to know."""
    if not sight.current().hidden_attributes:
        return frozenset()
    return frozenset(import_string("findings.sensitive.withheld_checks")())


class WithheldWithItsCheck:
    """For a bounded model."""

    way_to_check: ClassVar[str] = "finding__of_check"

    @classmethod
    def without_withheld(cls, rows: QuerySet[Any]) -> QuerySet[Any]:
        checks = withheld_checks()
        return rows.exclude(**{f"{cls.way_to_check}__in": checks}) if checks else rows
