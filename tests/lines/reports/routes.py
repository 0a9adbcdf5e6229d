from tests.security.people import ADMINS, ANY_ROLE, CHANGES, REVIEWERS, RUN, under

ROUTES = {
    **under("", ".", ANY_ROLE),
    **under(RUN, "events/ decisions/", ANY_ROLE),
    **under(RUN, "approve/ reject/ same-records/ sign-off/", REVIEWERS),
    **under(RUN, "roll-back/", ADMINS),
    **under(CHANGES, ". new/ changed/ deleted/ records/<row>/ history/ lookalikes/", ANY_ROLE),
    **under(CHANGES, "decide/", REVIEWERS),
}
