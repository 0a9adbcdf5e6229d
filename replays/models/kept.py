"""What runs have kept of their inputs."""

from pathlib import Path

from django.db import models
from django.utils import timezone

from collectorweb.keys import SealedField
from collectorweb.models import Bounded
from lines.models import Run
from lines.models.stored import in_home

FOLDER = "kept"


class KeptContent(models.Model):
    """One file, or the records of one reading. Every run that met the same shares it, whatever its line."""

    digest = models.CharField(max_length=64, db_index=True)
    name = models.CharField(max_length=50, unique=True)
    """That of its file."""
    size = models.PositiveBigIntegerField()
    """In bytes, as it is stored."""
    key = SealedField()
    used_at = models.DateTimeField(default=timezone.now)
    """When a run last met it."""
    damaged = models.BooleanField(default=False)
    """A replay could not read it, so the next run that meets the same stores it anew."""

    def __str__(self) -> str:
        return self.name

    @property
    def path(self) -> Path:
        return in_home(FOLDER) / self.name


class KeptRun(Bounded):
    """Is there for as long as a run has its inputs."""

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="kept")
    manifest = models.TextField()
    """A `Manifest`, as JSON."""
    contents = models.ManyToManyField(KeptContent, related_name="+")

    seen_with = ("run",)

    def __str__(self) -> str:
        return f"the inputs of run {self.run_id}"
