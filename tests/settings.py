"""The product's settings, with a data folder that goes with the tests."""

import atexit
import os
import shutil
import tempfile

os.environ["COLLECTOR_HOME"] = tempfile.mkdtemp(prefix="collectorweb-tests-")
os.environ.pop("DATABASE_URL", None)
atexit.register(shutil.rmtree, os.environ["COLLECTOR_HOME"], ignore_errors=True)

from collectorweb.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# A run reports its progress from a thread, which an in-memory database would lock out.
DATABASES["default"]["TEST"] = {"NAME": str(COLLECTOR_HOME / "test.sqlite3")}  # noqa: F405
DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous = OFF"  # noqa: F405
