from django.db import models
from django.utils import timezone

LONGEST_NAME = 200
LONGEST_REASON = 500


class SensitiveAttribute(models.Model):
    """A mark on every attribute of this name, in every line, run and load, whenever it was stored."""

    name = models.CharField(max_length=LONGEST_NAME)
    folded = models.TextField(unique=True)
    """The name without its letter case, accents, spaces and punctuation."""
    reason = models.CharField(max_length=LONGEST_REASON, blank=True)
    marked_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["folded"]

    def __str__(self) -> str:
        return self.name
