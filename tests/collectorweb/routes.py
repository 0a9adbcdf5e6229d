from tests.security.people import ADMINS, ANY_ROLE, EVERYONE, SIGNED_IN, VIEWERS_POST_TOO, under

ROUTES = {
    **under("", "sign-in/ api/.*", EVERYONE),
    **under("", "sign-out/ password/", SIGNED_IN),
    **under("", "tokens/ tokens/<pk>/revoke/", VIEWERS_POST_TOO),
    **under("users/", ". new/ <pk>/ <pk>/password/ <pk>/unlock/", ADMINS),
    **under("api/", ". schema/ me/", ANY_ROLE),
}
