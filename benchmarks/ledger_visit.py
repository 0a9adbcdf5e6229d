"""Asks a new process for one page twice. Prints the seconds that each view took, and the processor's."""

import json
import os
import sys
import time
from importlib import import_module


def main(address: str, expected: str) -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "collectorweb.settings"
    import_module("collectorweb.wsgi")  # As the web server starts.
    from django.contrib.auth.models import User
    from django.test import Client

    from collectorweb.roles import Role, set_roles

    client, user = Client(headers={"host": "localhost"}), User.objects.get_or_create(username="auditor")[0]
    set_roles(user, Role.REVIEWER)
    client.force_login(user)
    client.get("/")  # Where signing in leads.
    taken = []
    for _ in range(2):
        start, used = time.perf_counter(), time.process_time()
        response = client.get(address)
        text = response.getvalue().decode()
        taken.append((time.perf_counter() - start, time.process_time() - used))
        if response.status_code != 200 or expected not in text:
            raise SystemExit(f'{address} answered {response.status_code}, without "{expected}".')
    print(json.dumps(taken[0] + taken[1]))


if __name__ == "__main__":
    main(*sys.argv[1:])
