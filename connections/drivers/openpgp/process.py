"""A program that has GnuPG try a key, or decrypt one file. Its task comes as JSON, and its answer goes as JSON.

GnuPG needs the key in a folder, and starts an agent. This outlives a run that is killed, and so always removes both.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

_OPTIONS = "--batch --no-options --no-tty --quiet --disable-dirmngr --pinentry-mode loopback --status-fd 1".split()
_ONE_WHOLE_MESSAGE = ["BEGIN_DECRYPTION", "PLAINTEXT", "DECRYPTION_OKAY"]
_STEP = re.compile(rf"^\[GNUPG:\] ({'|'.join(_ONE_WHOLE_MESSAGE)})\b", re.MULTILINE)


def answer(task: dict[str, Any], home: str) -> dict[str, str]:
    def gpg(*arguments: str, given: str) -> tuple[bool, str, str]:
        """Whether it succeeded, its status lines, and its words for people."""
        done = subprocess.run(
            ["gpg", "--homedir", home, *_OPTIONS, *arguments],
            input=given,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            env={"PATH": os.environ.get("PATH", os.defpath), "LC_ALL": "C"},
            check=False,
        )
        return done.returncode == 0, done.stdout, done.stderr.replace("gpg: ", "")

    found = {}
    if task["key"]:
        _, status, said = gpg("--import", given=task["key"].strip() + "\n")
        # Of the reasons that IMPORT_OK adds up, 16 says that the key is private.
        keys = [key for reason, key in re.findall(r"IMPORT_OK (\d+) (\w+)", status) if int(reason) & 16]
        if not keys:
            return {"bad_key": said or "It has no private key"}
        found["fingerprints"] = ", ".join(dict.fromkeys(keys))
        for key in () if "source" in task else keys:
            _, status, said = gpg("--passphrase-fd", "0", "--dry-run", "--passwd", key, given=task["passphrase"] + "\n")
            if "[GNUPG:] ERROR" in status:
                return {"bad_key": said}
    if "source" in task:
        options = ["--passphrase-fd", "0", "--skip-verify", "--yes", "--max-output", str(task["limit"])]
        good, status, said = gpg(
            *options, "--output", task["target"], "--decrypt", task["source"], given=task["passphrase"] + "\n"
        )
        if re.search("Bad passphrase|No passphrase", said) and task["key"]:
            return {"bad_key": said}
        if not good or _STEP.findall(status) != _ONE_WHOLE_MESSAGE:
            return {"failure": said}
    return found


def main() -> None:
    task = json.load(sys.stdin)
    with tempfile.TemporaryDirectory(prefix="pgp-", ignore_cleanup_errors=True) as home:
        # The agent would otherwise spend a while on timing the protection of a key that it keeps for a moment.
        Path(home, "gpg-agent.conf").write_text("s2k-count 65536\ndisable-scdaemon\n", "ascii")
        try:
            found = answer(task, home)
        finally:
            subprocess.run(["gpgconf", "--homedir", home, "--kill", "gpg-agent"], capture_output=True, check=False)
    json.dump(found, sys.stdout)


if __name__ == "__main__":
    main()
