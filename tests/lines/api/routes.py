from tests.security.people import ANY_ROLE, EDITORS, LINE, REVIEWERS, RUN, under

ROUTES = {
    **under("api/", "lines/ runs/", ANY_ROLE),
    **under("api/", "validate/", EDITORS),
    **under(f"api/{LINE}", ". document/ revisions/ files/", ANY_ROLE),
    **under(f"api/{LINE}", "draft/ publish/ take-over/ files/<name> runs/", EDITORS),
    **under(f"api/{LINE}", "export/ import/", EDITORS),
    **under(f"api/{RUN}", ". log/ changes/<change_set>/ changes/<change_set>/lookalikes/ events/", ANY_ROLE),
    **under(f"api/{RUN}", "approve/ reject/ same-records/ sign-off/", REVIEWERS),
    **under("api/", "standing/ standing/<pk>/ flags/ runs/<pk>/changes/<change_set>/patterns/", ANY_ROLE),
    **under("api/", "standing/<pk>/end/ flags/<pk>/clear/ runs/<pk>/changes/<change_set>/expect/", REVIEWERS),
    **under(f"api/{RUN}", "cancel/", EDITORS),
}
