from django.apps import AppConfig


class LinesConfig(AppConfig):
    name = "lines"

    def ready(self) -> None:
        from lines.notifications import receivers

        receivers.connect()
