from django.urls import path

from collectorweb.api import views

urlpatterns = [
    path("", views.browse, name="browse"),
    path("schema/", views.Description.as_view(), name="schema"),
    path("me/", views.Me.as_view(), name="me"),
]
