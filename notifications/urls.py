from django.urls import include, path

from notifications import views

_pages = [
    path("", views.destinations, name="destinations"),
    path("new/", views.edit, name="destination_new"),
    path("<int:pk>/", views.edit, name="destination"),
    path("<int:pk>/test/", views.send_test, name="destination_test"),
    path("<int:pk>/delete/", views.delete, name="destination_delete"),
]

urlpatterns = [path("destinations/", include(_pages))]
