from django.urls import include, path

from teams.views import members, moving, teams

_pages = [
    path("", teams.team_list, name="teams"),
    path("new/", teams.edit, name="team_new"),
    path("holdings/", moving.holdings, name="team_holdings"),
    path("move/", moving.move, name="team_move"),
    path("<int:pk>/", teams.team_page, name="team"),
    path("<int:pk>/edit/", teams.edit, name="team_edit"),
    path("<int:pk>/remove/", teams.remove, name="team_remove"),
    path("<int:pk>/member/", members.member, name="team_member"),
    path("<int:pk>/take-out/", members.take_out, name="team_take_out"),
    path("<int:pk>/grants/<int:connection_pk>/", members.grant, name="team_grant"),
]

urlpatterns = [path("teams/", include(_pages)), path("", include("teams.sensitive.urls"))]
