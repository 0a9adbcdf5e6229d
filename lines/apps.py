from django.apps import AppConfig


class LinesConfig(AppConfig):
    name = "lines"

    def ready(self) -> None:
        from connections.usage import uses_wanted
        from lines.notifications import receivers
        from lines.runs.connection_uses import connection_uses

        receivers.connect()
        uses_wanted.connect(connection_uses)
