"""The forms that were sent. Only hashes are stored, so a copy of the database opens nothing."""

from django.db import models
from django.utils import timezone


class Submission(models.Model):
    """A form that has been sent, by which a second sending of it is known."""

    digest = models.CharField(primary_key=True, max_length=64)
    started_at = models.DateTimeField(default=timezone.now)
    ended_at = models.DateTimeField(null=True)
    next_page = models.TextField(blank=True)
    """Where it led. Empty if it was refused."""
    answer = models.TextField(blank=True)
    """Sealed for the form's own content, and emptied once a double click is out of the question."""

    def __str__(self) -> str:
        return self.digest
