"""What the files last knew of this installation, by which an edit in the browser is told from an edit in a file."""

from django.db import models


class Baseline(models.Model):
    """The set-up as it was last applied, or last exported to one folder."""

    folder = models.TextField(unique=True, blank=True)
    """Empty for what was applied, from whichever folder."""
    digests = models.JSONField(default=dict)
    """Of each thing's document, by its kind and name."""
    at = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return f"export to {self.folder}" if self.folder else "applied set-up"
