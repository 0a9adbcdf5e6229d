import secrets
import threading
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management.base import CommandError
from waitress.server import create_server

from collectorweb.audit.commands import audited_command
from collectorweb.management.base import HomeCommand
from collectorweb.roles import Role, set_roles
from operations.demo import load_demo
from operations.supervisor import Supervisor


class Command(HomeCommand):
    help = "Starts the web server and the workers. Ctrl-C stops both."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--demo", action="store_true", help="on first use, load and run the demo's lines")
        parser.add_argument("--host", default="127.0.0.1", metavar="H", help="the address to listen on (127.0.0.1)")
        parser.add_argument("--port", type=int, default=8000, metavar="N", help="the port to listen on (8000)")
        parser.add_argument("--no-workers", action="store_true", help="leave the runs to qcluster processes")

    def handle(self, *args: Any, **options: Any) -> None:
        from collectorweb.wsgi import application

        host, port = options["host"], options["port"]
        try:
            server: Any = create_server(application, host=host, port=port, threads=8, **_proxy())
        except (OSError, ValueError) as error:
            raise CommandError(f"Cannot listen on {host}, port {port}: {error}. Choose another --port.") from None
        with audited_command("the first serve", {}):
            self._create_first_admin()
        if options["demo"]:
            load_demo(self._say)
        with Supervisor(workers=not options["no_workers"]) as supervisor:
            threading.Thread(target=server.run, daemon=True).start()
            self._say(f"Collectorweb is at http://{f'[{host}]' if ':' in host else host}:{port}/ (Ctrl-C stops it)")
            supervisor.run_until_stopped()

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


def _proxy() -> dict[str, Any]:
    if not settings.TRUSTED_PROXY:
        return {}
    return {"trusted_proxy": settings.TRUSTED_PROXY, "trusted_proxy_headers": "x-forwarded-for x-forwarded-proto"}
