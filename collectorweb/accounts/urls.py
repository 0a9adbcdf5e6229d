from django.urls import path

from collectorweb.accounts import tokens, views

urlpatterns = [
    path("password/", views.change_password, name="password"),
    path("users/", views.user_list, name="users"),
    path("users/new/", views.new_user, name="user_new"),
    path("users/<int:pk>/", views.edit_user, name="user"),
    path("users/<int:pk>/password/", views.set_password, name="user_password"),
    path("users/<int:pk>/unlock/", views.unlock, name="user_unlock"),
    path("tokens/", tokens.tokens, name="tokens"),
    path("tokens/<int:pk>/revoke/", tokens.revoke, name="token_revoke"),
]
