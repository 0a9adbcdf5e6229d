"""`run_line` watches its run from another process, as a worker does."""

import json
import os
import signal
import subprocess
import sys

import pytest

from lines.models import Run
from lines.runs import foreground
from tests.operations.processes import descendants, eventually, is_gone, kill
from tests.operations.support import give, run_here, titles_in_base

STUCK = """
import sys
from pathlib import Path
from collectorweb.startup import prepare_for_a_run
prepare_for_a_run()
from django.core.management import execute_from_command_line
from lines.runs import execution

def stuck(*arguments):
    Path(sys.argv[1]).touch()
    {}

execution.execute = stuck
execute_from_command_line(["manage.py", "run_line", "hr", "--json", *sys.argv[2:]])
"""
# No other thread of the process runs while libc's `pause` waits, and no signal but a fatal one ends the loop in C.
IN_NATIVE_CODE = "import ctypes; list(iter(ctypes.PyDLL(None).pause, None))"


@pytest.fixture
def line(line):
    assert run_here(line).status == "succeeded"
    give(line, "new")
    return line


@pytest.fixture
def stuck_run(installation, line, tmp_path):
    """Starts `run_line` with `code` in the place of the engine, and waits until it has come that far."""
    started = []

    def start(code, *options, **variables):
        command = [sys.executable, "-c", STUCK.format(code), tmp_path / "reached", *options]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        started.append(subprocess.Popen(command, env=installation.variables | variables, process_group=0, **pipes))
        eventually((tmp_path / "reached").exists)
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()


def outcome_of(process, line):
    printed, logged = process.communicate(timeout=120)
    assert (process.returncode, logged) == (1, "")
    run = Run.objects.latest("pk")
    assert (run.commits.count(), run.spill.exists(), titles_in_base(line)) == (0, False, ["old"] * 20)
    return json.loads(printed)


def test_the_time_limit_ends_native_code(stuck_run, line):
    outcome = outcome_of(stuck_run(IN_NATIVE_CODE, COLLECTOR_RUN_HOURS="0.001"), line)
    assert outcome["status"] == "failed"
    assert (
        outcome["error"] == "The run passed the time limit of 0.001 hours (COLLECTOR_RUN_HOURS). Nothing was changed."
    )


def test_the_memory_limit_ends_native_code(stuck_run, line):
    process = stuck_run(f"taken = b'x' * (400 << 20); {IN_NATIVE_CODE}", COLLECTOR_RUN_MEMORY_MB="400")
    assert (
        "memory limit of 400 MB (COLLECTOR_RUN_MEMORY_MB). Nothing was changed." in outcome_of(process, line)["error"]
    )


def test_a_flag_lifts_the_limits(installation, line):
    tight = {"COLLECTOR_RUN_MEMORY_MB": "1", "COLLECTOR_RUN_HOURS": "0.000001"}
    assert installation.run_line("hr", "--no-limits", variables=tight)["changes"]["diff"]["changed"] == 20


@pytest.mark.parametrize(("code", "logged"), [("import time; time.sleep(600)", True), (IN_NATIVE_CODE, False)])
def test_an_interrupt_at_the_terminal_cancels_the_run(stuck_run, line, code, logged):
    process = stuck_run(code)
    run = Run.objects.latest("pk")
    os.killpg(process.pid, signal.SIGINT)
    assert outcome_of(process, line)["status"] == "cancelled"
    assert ("The run was cancelled." in run.log_file.read_text()) == logged


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux ends a process on SIGIO.")
def test_a_stuck_run_does_not_outlive_a_killed_command(stuck_run):
    process = stuck_run(IN_NATIVE_CODE)
    (child,) = descendants(process.pid)
    kill(process.pid)
    eventually(lambda: is_gone(child))


def test_where_it_cannot_fork_a_new_process_takes_the_files_and_the_output(installation, line, tmp_path, monkeypatch):
    monkeypatch.setattr(foreground, "_CAN_FORK", False)
    for name, value in installation.variables.items():
        monkeypatch.setenv(name, value)
    (tmp_path / "hr.csv").write_text("id,title\n0,elsewhere\n")
    run = Run(line=line, revision=line.published, dry_run=True)
    foreground.run_in_foreground(run, tmp_path, tmp_path / "out.jsonl", limited=True)
    assert (run.status, run.records, (tmp_path / "out.jsonl").exists()) == ("succeeded", 1, True)
