import os
import time
from typing import Any

from cryptography.fernet import Fernet
from django.conf import settings
from django.core.management.base import CommandError

from collectorweb.declarations.wording import counted, listed
from collectorweb.home import locked, replace_text
from collectorweb.keys import KEY_FILE, KEY_VARIABLE, WrongKey, keys_of_stored_values, master_keys, reseal_all, seal
from collectorweb.management.base import HomeCommand
from lines.models import Run
from lines.runs.claim import reap

_SETTLING_SECONDS = 3600
"""Longer than any page, import or delivery holds a sealed value that it has yet to open or to store."""


class Command(HomeCommand):
    help = "Makes a new master key, and encrypts every secret and every key of an encrypted run again with it."

    def handle(self, *args: Any, **options: Any) -> None:
        with locked(settings.COLLECTOR_HOME / "rotate.lock"):
            try:
                seal(b"")
            except WrongKey as error:
                raise CommandError(str(error)) from None
            if os.environ.get(KEY_VARIABLE):
                self._rotate_variable()
            else:
                self._rotate_file()

    def _rotate_file(self) -> None:
        """At every moment the file has each key that any value is sealed with, so this may be stopped anywhere."""
        path = settings.COLLECTOR_HOME / KEY_FILE
        settled = time.time() - path.stat().st_mtime > _SETTLING_SECONDS
        keys = [Fernet.generate_key().decode(), *master_keys()]
        replace_text(path, "\n".join(keys))
        running = _running()
        # Whoever read a value just before it was sealed again may write it back just after.
        needed = {*keys[:2], *keys_of_stored_values()}
        self._reseal()
        running |= _running()
        kept = [key for key in keys if key in needed or running or not settled]
        replace_text(path, "\n".join(kept))
        older = counted(len(kept) - 1, "older key")
        self.stdout.write(f"Back up {path}. It keeps {older}, which {_named(running) or 'work under way'} may need.")
        if dropped := len(keys) - len(kept):
            self.stdout.write(
                f"Dropped {counted(dropped, 'key')} that nothing here needs. "
                "A backup made with --without-key still needs the key of its day."
            )

    def _rotate_variable(self) -> None:
        if len(master_keys()) == 1:
            raise CommandError(
                f"The key comes from {KEY_VARIABLE}, which only you can change. Nothing was changed.\n"
                f"1. Put this new key and a space in front of its value: {Fernet.generate_key().decode()}\n"
                "2. Restart the server and every worker with that value.\n"
                "3. Run rotate_key again with it."
            )
        running = _running()
        self._reseal()
        if running := running | _running():
            self.stdout.write(
                f"Keep every key in {KEY_VARIABLE} for now, as {_named(running)} may need them. "
                "Run rotate_key again when no run is under way."
            )
        else:
            self.stdout.write(f"You can now remove all but the first key from {KEY_VARIABLE}.")

    def _reseal(self) -> None:
        done, unreadable = reseal_all()
        self.stdout.write(f"Encrypted {counted(done, 'value')} with the new key.")
        if unreadable:
            raise CommandError(
                f"None of the keys opens these, so they stay as they were: {listed(unreadable)}. "
                "Add their key after the others, or enter their secrets again, and repeat. No key was dropped."
            )


def _running() -> set[int]:
    """A run stores its own key only when it ends, sealed with the master key of its start."""
    reap()
    return set(Run.objects.filter(status=Run.Status.RUNNING).values_list("pk", flat=True))


def _named(runs: set[int]) -> str:
    return ", ".join(f"run {pk}" for pk in sorted(runs))
