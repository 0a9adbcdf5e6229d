import hashlib
import json
from typing import TYPE_CHECKING

from django.conf import settings
from django.db import models
from django.urls import reverse

from collectorweb.models import Bounded
from lines.models import Line

if TYPE_CHECKING:
    from cases.declaration import Case


class StoredCase(Bounded):
    line = models.ForeignKey(Line, models.CASCADE, related_name="cases")
    name = models.CharField(max_length=200)
    text = models.TextField()
    """The case as JSON. It is text because PostgreSQL would reorder the attributes of a record."""
    edited_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    edited_at = models.DateTimeField(auto_now=True)

    seen_with = ("line",)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["line", "name"], name="case_name_once")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("case", args=[self.line_id, self.pk])

    @property
    def case(self) -> "Case":
        from cases.declaration import Case  # Every command imports the models, and few need this.

        return Case.model_validate(json.loads(self.text))

    @property
    def stamp(self) -> str:
        """Tells this content from another that a second person has saved."""
        return hashlib.sha256(self.text.encode()).hexdigest()[:16]
