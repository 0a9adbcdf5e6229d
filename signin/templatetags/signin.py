"""What the sign-in page and the pages about users show of this app."""

from django import template
from django.contrib.auth.models import User

from signin.models import Provider

register = template.Library()


@register.simple_tag
def enabled_provider() -> Provider | None:
    return Provider.objects.filter(enabled=True).first()


@register.simple_tag
def ways_of_signing_in(users: list[User]) -> dict[int, str]:
    shown = User.objects.filter(pk__in=[user.pk for user in users])
    rows = shown.values_list("pk", "provided_account", "second_factor")
    return {
        pk: "Single sign-on" if provided else "Password and code" if factor else "Password"
        for pk, provided, factor in rows
    }


@register.filter
def of_user(ways: dict[int, str], user: User) -> str:
    return ways.get(user.pk, "")
