from tests.security.people import ADMINS, ANY_ROLE, EVERYONE, SIGNED_IN, under

ROUTES = {
    **under("", "sign-in/ api/.*", EVERYONE),
    **under("", "sign-out/", SIGNED_IN),
    **under("", "password/ tokens/ tokens/<pk>/revoke/", ANY_ROLE),
    **under("users/", ". new/ <pk>/ <pk>/password/ <pk>/unlock/", ADMINS),
    **under("api/", ". schema/ me/", ANY_ROLE),
}
