"""The `collectorweb` command."""

import os
import sys

from django.core.management import execute_from_command_line

from collectorweb.startup import prepare_for_a_run


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "collectorweb.settings")
    if sys.argv[1:2] == ["run_line"]:
        prepare_for_a_run()
    execute_from_command_line(sys.argv)


if __name__ == "__main__":
    main()
