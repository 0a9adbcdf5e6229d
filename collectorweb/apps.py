from django.apps import AppConfig
from django.utils.module_loading import autodiscover_modules

from collectorweb.moved import answer_to_released_names


class CollectorwebConfig(AppConfig):
    name = "collectorweb"

    def ready(self) -> None:
        answer_to_released_names()
        autodiscover_modules("registration")
