"""For each operation of the API, a request that works in the world of tests/security."""

from django.contrib.auth.models import User


def working_requests(world):
    user = {"path_parameters": {"username": User.objects.create_user("paymaster").username}}
    return {
        "mark_sensitive": {"body": {"name": "shoe size"}, "media_type": "application/json"},
        "unmark_sensitive": {"path_parameters": {"id": world.sensitive.pk}},
        **dict.fromkeys(["give_sensitive_right", "take_sensitive_right"], user),
    }
