"""Reads the operator's settings. One that cannot be right stops the command with a message that names it."""

import logging
import os
import time
from importlib import resources
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, urlsplit
from zoneinfo import ZoneInfo

import environ


def text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def number(name: str, default: int, least: int, most: int) -> int:
    given = text(name, str(default))
    if not (given.isdecimal() and least <= int(given) <= most):
        raise SystemExit(f'{name} must be a whole number from {least} to {most}, and is "{given}".')
    return int(given)


def switch(name: str, default: bool) -> bool:
    given = text(name, "on" if default else "off")
    if given.lower() not in ("on", "off"):
        raise SystemExit(f'{name} must be on or off, and is "{given}".')
    return given.lower() == "on"


def hours(name: str, default: int) -> float:
    given = text(name, str(default))
    if not (given.replace(".", "", 1).isdecimal() and 0 < float(given) <= 1000):
        raise SystemExit(f'{name} must be a number of hours up to 1000, such as 12 or 0.5, and is "{given}".')
    return float(given)


def data_folder() -> Path:
    home = Path(text("COLLECTOR_HOME", "~/.collectorweb")).expanduser().resolve()
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise SystemExit(f"The data folder {home} cannot be made: {error.strerror}. Check COLLECTOR_HOME.") from None
    if not os.access(home, os.R_OK | os.W_OK | os.X_OK):
        raise SystemExit(f"This account cannot write to the data folder {home}. Check COLLECTOR_HOME.")
    return home


def public_url() -> SplitResult:
    url = urlsplit(text("COLLECTOR_URL", "http://127.0.0.1:8000").rstrip("/"))
    if url.scheme not in ("http", "https") or not url.hostname or url.path:
        raise SystemExit("COLLECTOR_URL must be an address without a path, such as https://collector.example.org.")
    return url


def database(home: Path) -> dict[str, Any]:
    url = text("DATABASE_URL")
    if url and not url.startswith(("postgresql://", "postgres://", "sqlite:///")):
        raise SystemExit("DATABASE_URL must name a PostgreSQL database, as in postgresql://user:password@host/name.")
    sqlite = "django.db.backends.sqlite3"
    default = {"ENGINE": sqlite, "NAME": home / "collectorweb.sqlite3"}
    found: dict[str, Any] = environ.Env.db_url_config(url) if url else default
    if found["ENGINE"] == sqlite:
        # A deferred transaction that turns into a write fails at once when another writer came first.
        found["OPTIONS"] = {
            "transaction_mode": "IMMEDIATE",
            "timeout": 30,
            "init_command": "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL",
        }
    else:
        found["OPTIONS"] = {"connect_timeout": 10, **found.get("OPTIONS", {})}
    return found


def time_zone() -> str:
    """Empty if the system has no file for it, which Django would refuse. Then `use_packaged_zone` must follow."""
    name = _zone_name()
    return name if Path("/usr/share/zoneinfo", name).exists() else ""


def use_packaged_zone() -> str:
    """Points the C library, which dates the log, at the package tzdata. Python turns to that by itself."""
    os.environ.update(TZ=_zone_name(), TZDIR=str(resources.files("tzdata.zoneinfo")))
    time.tzset()
    return _zone_name()


def _zone_name() -> str:
    name = text("COLLECTOR_TIME_ZONE", "UTC")
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise SystemExit(f'COLLECTOR_TIME_ZONE must be a zone such as Europe/Paris, and is "{name}".') from None
    return name


def log_level(default: str) -> str:
    name = text("COLLECTOR_LOG_LEVEL", default).upper()
    if name not in logging.getLevelNamesMapping():
        raise SystemExit(f'COLLECTOR_LOG_LEVEL must be DEBUG, INFO, WARNING or ERROR, and is "{name}".')
    return name
