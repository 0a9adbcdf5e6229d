"""The one place at which rows beyond the present sight are left out."""

from typing import Any, ClassVar, Self, TypeVar

from django.db import models
from django.db.models import Exists, OuterRef, Q

from collectorweb import sight

Row = TypeVar("Row", bound="Bounded")


class InSight(models.Manager[Row]):
    def get_queryset(self) -> models.QuerySet[Row]:
        rows, teams = super().get_queryset(), sight.current().teams
        if sight.current().hidden_attributes:
            rows = self.model.without_withheld(rows)
        return rows if teams is None else rows.filter(self.model.seen_by(teams))


class Bounded(models.Model):
    """A model whose rows only some teams see. `objects` and the related managers give those in sight."""

    seen_with: ClassVar[tuple[str, ...]] = ()
    """Foreign keys to bounded models. A row is in sight if each is null or in sight. The first leads to its team."""
    route_start: ClassVar[str] = ""
    """How the routes about one row start, such as `runs/<int:pk>/`. There, the roles of its team count."""

    objects: ClassVar[InSight[Self]] = InSight()

    class Meta:
        abstract = True

    @classmethod
    def seen_by(cls, teams: frozenset[int]) -> Q:
        """Subqueries, since a join would make `select_for_update` lock the other table's rows too."""
        if not cls.seen_with:
            raise NotImplementedError(f"{cls.__name__} needs `seen_with`, or a `seen_by` of its own.")
        condition = Q()
        for name in cls.seen_with:
            field: Any = cls._meta.get_field(name)
            other = field.related_model
            seen = Q(Exists(other._base_manager.filter(other.seen_by(teams), pk=OuterRef(name))))
            condition &= Q(**{name: None}) | seen if field.null else seen
        return condition

    def is_in_sight(self) -> bool:
        """For a row that was reached by a foreign key, which no manager filters."""
        return sight.current().teams is None or type(self).objects.filter(pk=self.pk).exists()

    @classmethod
    def without_withheld(cls, rows: models.QuerySet[Any]) -> models.QuerySet[Any]:
        """For those without the right: leaves out the rows whose mere presence tells of a sensitive value."""
        return rows

    def owning_team_id(self) -> int | None:
        """The team whose roles may act on it. None if it has none."""
        other: Bounded | None = getattr(self, self.seen_with[0])
        return other.owning_team_id() if other else None
