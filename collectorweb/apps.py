from django.apps import AppConfig
from django.conf import settings
from django.utils.module_loading import autodiscover_modules

from collectorweb.environment import use_packaged_zone
from collectorweb.moved import answer_to_released_names


class CollectorwebConfig(AppConfig):
    name = "collectorweb"

    def ready(self) -> None:
        settings.TIME_ZONE = settings.TIME_ZONE or use_packaged_zone()
        answer_to_released_names()
        autodiscover_modules("registration")
        autodiscover_modules("audited")
