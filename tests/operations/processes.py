"""The product's commands as real processes."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil

MANAGE = Path(__file__).parents[2] / "manage.py"
_DATABASE = "collectorweb.sqlite3"


def migrated(home):
    """Gives a data folder its tables, if it has none. Making them takes longer than most tests, so it is done once."""
    if not (home / _DATABASE).exists():
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        shutil.copy(Path(_first_folder().name) / _DATABASE, home)
    return home


@cache
def _first_folder():
    folder = tempfile.TemporaryDirectory(prefix="collectorweb-tests-")
    with Installation(folder.name, DATABASE_URL="") as installation:
        installation.command("apply_retention")
    return folder


def eventually(probe, seconds=120):
    """Waits until `probe` gives something true, and gives that."""
    deadline = time.monotonic() + seconds
    while not (found := probe()):
        assert time.monotonic() < deadline, "It did not happen."
        time.sleep(0.05)
    return found


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def parent_of(pid):
    return psutil.Process(pid).ppid()


def descendants(pid):
    return [process.pid for process in psutil.Process(pid).children(recursive=True)]


def run_child(cluster):
    (child,) = [
        pid
        for pid in descendants(cluster.pid)
        if not is_gone(pid) and "lines.runs.child" in psutil.Process(pid).cmdline()
    ]
    return child


def kill(*pids):
    """Stops them all before it kills any, so that none can react to another's death."""
    for number in (signal.SIGSTOP, signal.SIGKILL):
        for pid in pids:
            with suppress(ProcessLookupError):
                os.kill(pid, number)
    eventually(lambda: all(map(is_gone, pids)))


class Installation:
    """A context manager, which ends the processes that it started."""

    def __init__(self, home, program=(sys.executable, MANAGE), **variables):
        self.home = home
        self._program = program
        self.variables = {**os.environ, "COLLECTOR_HOME": str(home), **variables}
        self.variables["DJANGO_SETTINGS_MODULE"] = "collectorweb.settings"
        self._started = []

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        for process in self._started:
            if process.poll() is None:
                kill(process.pid, *descendants(process.pid))
            with process:
                pass

    def start(self, *arguments, variables=(), **options):
        command = [*self._program, *map(str, arguments)]
        options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, **options}
        self._started.append(subprocess.Popen(command, env=self.variables | dict(variables), **options))
        return self._started[-1]

    def command(self, *arguments, code=0, **options):
        """Runs a command to its end, and gives all that it printed."""
        process = self.start(*arguments, stderr=subprocess.STDOUT, stdin=None, **options)
        printed = process.communicate(timeout=300)[0]
        assert process.returncode == code, printed
        assert "Traceback" not in printed
        return printed

    def run_line(self, *arguments, code=0, **options):
        """Gives the object that `--json` prints."""
        process = self.start("run_line", *arguments, "--json", stderr=subprocess.PIPE, stdin=None, **options)
        printed, logged = process.communicate(timeout=300)
        assert (process.returncode, bool(printed), "Traceback" in logged) == (code, True, False), printed + logged
        return json.loads(printed)

    def shell(self, code):
        return self.command("shell", "--verbosity=0", "--command", code)

    def together(self, prepare, *steps):
        """Runs each step in a process of its own, all at the same moment. Gives what they printed."""
        barrier = f"{prepare}\nprint('ready', flush=True); input()\n"
        processes = [self.start("shell", "--verbosity=0", "--command", barrier + step) for step in steps]
        for process in processes:
            assert process.stdout.readline() == "ready\n"
        for process in processes:
            process.stdin.write("\n")
            process.stdin.flush()
        return [process.stdout.read().strip() for process in processes]
