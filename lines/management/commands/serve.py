import logging
import secrets
import signal
import threading
from argparse import ArgumentParser
from contextlib import nullcontext
from typing import Any

from django.contrib.auth.models import User
from django.core.management.base import CommandError
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections
from waitress.server import create_server

from collectorweb.management.base import HomeCommand
from collectorweb.roles import Role, set_roles
from lines.demo import load_demo
from lines.runs.cluster import Cluster
from lines.runs.upkeep import upkeep

logger = logging.getLogger(__name__)

_UPKEEP_SECONDS = 5


class Command(HomeCommand):
    help = "Starts the web server and the workers. Ctrl-C stops both."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--demo", action="store_true", help="on first use, load and run the demo's lines")
        parser.add_argument("--host", default="127.0.0.1", metavar="H", help="the address to listen on (127.0.0.1)")
        parser.add_argument("--port", type=int, default=8000, metavar="N", help="the port to listen on (8000)")
        parser.add_argument("--no-workers", action="store_true", help="leave the runs to qcluster processes")

    def handle(self, *args: Any, **options: Any) -> None:
        host, port = options["host"], options["port"]
        try:
            server: Any = create_server(get_wsgi_application(), host=host, port=port, threads=8)
        except (OSError, ValueError) as error:
            raise CommandError(f"Cannot listen on {host}, port {port}: {error}. Choose another --port.") from None
        self._create_first_admin()
        if options["demo"]:
            load_demo(self._say)
        stop = threading.Event()
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, lambda *_: stop.set())
        with nullcontext() if options["no_workers"] else Cluster() as cluster:
            threading.Thread(target=server.run, daemon=True).start()
            self._say(f"Collectorweb is at http://{f'[{host}]' if ':' in host else host}:{port}/ (Ctrl-C stops it)")
            while not stop.wait(_UPKEEP_SECONDS):
                _keep_up(cluster)

    def _create_first_admin(self) -> None:
        if User.objects.exists():
            return
        password = secrets.token_urlsafe(12)
        set_roles(User.objects.create_user("admin", password=password), Role.ADMIN)
        self._say(f"Sign in as admin with the password {password}")
        self._say("It is shown only now. The command `changepassword admin` sets another.")

    def _say(self, text: str) -> None:
        self.stdout.write(text)
        self.stdout.flush()


def _keep_up(cluster: Cluster | None) -> None:
    try:
        close_old_connections()
        upkeep()
        if cluster:
            cluster.keep_alive()
    except Exception:
        logger.exception("The upkeep failed, and will be tried again.")
