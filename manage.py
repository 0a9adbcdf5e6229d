#!/usr/bin/env python3
"""The `collectorweb` command, for a checkout. Its data folder is `data` unless COLLECTOR_HOME names another."""

import os
from pathlib import Path

from collectorweb.__main__ import main

if __name__ == "__main__":
    os.environ.setdefault("COLLECTOR_HOME", str(Path(__file__).resolve().parent / "data"))
    main()
