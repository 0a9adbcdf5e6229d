from django.urls import path

from lines.views.destinations import pages

urlpatterns = [
    path("", pages.destinations, name="destinations"),
    path("new/", pages.edit, name="destination_new"),
    path("<int:pk>/", pages.edit, name="destination"),
    path("<int:pk>/test/", pages.send_test, name="destination_test"),
    path("<int:pk>/delete/", pages.delete, name="destination_delete"),
]
