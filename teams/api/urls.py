from django.urls import include, path

from teams.api import views

urlpatterns = [
    path("teams/", views.Teams.as_view(), name="teams"),
    path("teams/move/", views.Moving.as_view(), name="team_move"),
    path("teams/<int:pk>/", views.OneTeam.as_view(), name="team"),
    path("teams/<int:pk>/members/<str:username>/", views.Member.as_view(), name="team_member"),
    path("", include("teams.sensitive.api")),
]
