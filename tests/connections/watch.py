"""Shows that a read which ends early reports nobody as deleted, and leaves the base alone."""

from lines.models import BaseSnapshot, Commit
from tests.connections.support import chain, run, source, stored, target


class Watch:
    """A line with a base and no brake, which would write every deletion to a file."""

    def __init__(self, package, settings, key, folder):
        self._settings = settings
        self._leavers = folder / "leavers.csv"
        self._connection = stored("C", package, **settings)
        stored("Out", "csv", path=str(folder))
        diff = {"type": "data_filter", "unique": [key], "hold": False, "stop_when_empty": False}
        self._line = chain(source("C_people"), diff, target("Out_leavers", keys=[key]), carries="deleted")
        self.count = run(self._line).summary()["changes"]["c2"]["new"]
        self._base = BaseSnapshot.objects.get().snapshot

    def fails(self, cause, **settings):
        failed = self._run(settings)
        assert failed.status == "failed"
        assert cause in failed.error
        assert "Pa55" not in failed.error + failed.log_file.read_text()
        assert (failed.summary()["changes"], failed.deliveries.count(), self._leavers.exists()) == ({}, 0, False)
        assert (BaseSnapshot.objects.get().snapshot, Commit.objects.count()) == (self._base, 1)
        return failed

    def recovers(self):
        counts = self._run({}).summary()["changes"]["c2"]
        assert counts == {"new": 0, "changed": 0, "deleted": 0, "unchanged": self.count}

    def _run(self, settings):
        self._connection.put_settings(self._settings | settings)
        self._connection.save()
        return run(self._line)
