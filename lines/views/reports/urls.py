from django.urls import path

from lines.views.reports import inbox

urlpatterns = [path("", inbox.inbox, name="inbox")]
