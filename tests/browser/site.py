"""`serve` as a user starts it, on a data folder of its own."""

import os
import re
import signal
import subprocess
import sys

from tests.operations.processes import MANAGE, migrated
from tests.programs import free_port


class Site:
    def __init__(self, home, *options, **environment):
        self.home = home
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.password = None
        self._options = options
        self._environment = {**os.environ, "COLLECTOR_HOME": str(home), **environment}
        self._environment.pop("DJANGO_SETTINGS_MODULE", None)

    def __enter__(self):
        migrated(self.home)
        command = [sys.executable, MANAGE, "serve", "--port", str(self.port), *self._options]
        self.process = subprocess.Popen(command, env=self._environment, stdout=subprocess.PIPE, text=True)
        for line in self.process.stdout:
            if found := re.search(r"the password (\S+)", line):
                self.password = found[1]
            if self.url in line:
                return self
        raise AssertionError(f"serve ended with {self.process.wait()}")

    def __exit__(self, *exception):
        self.process.send_signal(signal.SIGINT)
        self.process.communicate(timeout=60)

    def manage(self, *arguments):
        command = [sys.executable, MANAGE, *map(str, arguments)]
        return subprocess.run(command, env=self._environment, capture_output=True, text=True, check=True).stdout

    def sign_in(self, page, name="admin", password=None):
        page.goto(f"{self.url}/sign-in/")
        page.get_by_label("Username").fill(name)
        page.get_by_label("Password").fill(password or self.password)
        page.get_by_role("button", name="Sign in").click()
