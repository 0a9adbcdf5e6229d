from tests.security.people import ADMINS, ANY_ROLE, CHANGES, REVIEWERS, RUN, under

ROUTES = {
    **under("", ". standing/ standing/<pk>/", ANY_ROLE),
    **under("", "standing/<pk>/end/ flags/<pk>/clear/", REVIEWERS),
    **under(RUN, "events/ decisions/", ANY_ROLE),
    **under(RUN, "approve/ reject/ same-records/ sign-off/", REVIEWERS),
    **under(RUN, "roll-back/", ADMINS),
    **under(CHANGES, ". new/ changed/ deleted/ records/<row>/ history/ lookalikes/ search/", ANY_ROLE),
    **under(CHANGES, "decide/ expect/", REVIEWERS),
}
