import os
from typing import Any

from cryptography.fernet import Fernet
from django.conf import settings
from django.core.management.base import CommandError

from collectorweb.declarations.wording import counted, listed
from collectorweb.home import locked, replace_text
from collectorweb.keys import KEY_FILE, KEY_VARIABLE, WrongKey, master_keys, reseal_all, seal
from collectorweb.management.base import HomeCommand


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
        keys = [Fernet.generate_key().decode(), *master_keys()]
        replace_text(path, "\n".join(keys))
        self._reseal()
        # A run or a page that sealed something a moment ago may still be about to store it.
        replace_text(path, "\n".join(keys[:2]))
        self.stdout.write(f"Back up {path}. It keeps the previous key until the next rotation.")

    def _rotate_variable(self) -> None:
        if len(master_keys()) == 1:
            raise CommandError(
                f"The key comes from {KEY_VARIABLE}, which only you can change. Nothing was changed.\n"
                f"1. Put this new key and a space in front of its value: {Fernet.generate_key().decode()}\n"
                "2. Restart the server and every worker with that value.\n"
                "3. Run rotate_key again with it."
            )
        self._reseal()
        self.stdout.write(f"You can now remove all but the first key from {KEY_VARIABLE}.")

    def _reseal(self) -> None:
        done, unreadable = reseal_all()
        self.stdout.write(f"Encrypted {counted(done, 'value')} with the new key.")
        if unreadable:
            raise CommandError(
                f"None of the keys opens these, so they stay as they were: {listed(unreadable)}. "
                "Add their key after the others, or enter their secrets again, and repeat. No key was dropped."
            )
