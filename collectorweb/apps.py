from importlib import import_module

from django.apps import AppConfig, apps
from django.conf import settings
from django.utils.module_loading import autodiscover_modules

from collectorweb import startup
from collectorweb.environment import use_packaged_zone
from collectorweb.moved import answer_to_released_names


class CollectorwebConfig(AppConfig):
    name = "collectorweb"
    default = True

    def ready(self) -> None:
        settings.TIME_ZONE = settings.TIME_ZONE or use_packaged_zone()
        answer_to_released_names()
        autodiscover_modules("registration")
        autodiscover_modules("audited")


class QueueConfig(AppConfig):
    """django-q2, which is slow to import. Most runs queue no task, so a run imports it when it does."""

    name = "django_q"
    default_auto_field = "django.db.models.AutoField"

    def import_models(self) -> None:
        if startup.for_a_run:
            self.models = apps.all_models[self.label]
        else:
            super().import_models()

    def ready(self) -> None:
        if not startup.for_a_run:
            import_module("django_q.signals")  # As its own configuration does.
