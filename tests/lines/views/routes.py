from tests.security.people import ADMINS, ANY_ROLE, EDITORS, LINE, RUN, under

ROUTES = {
    **under("", "lines/ runs/", ANY_ROLE),
    **under("", "deliveries/<pk>/retry/", EDITORS),
    **under("", "deliveries/<pk>/discard/", ADMINS),
    **under("new-line/", "import/ from-file/ from-file/<token>/", EDITORS),
    **under(LINE, ". problems/ export/ export/draft/ variables/", ANY_ROLE),
    **under(f"{LINE}revisions/", ". draft/ <number>/ <number>/export/", ANY_ROLE),
    **under(LINE, "run/ take-over/ clear-base/ upload/ files/<name> delete-file/ export/with-bases/", EDITORS),
    **under(LINE, "export/with-passphrase/ import/", EDITORS),
    **under(LINE, "duplicate/ archive/ package/ revisions/<number>/restore/ variables/save/", EDITORS),
    **under(RUN, "cancel/", EDITORS),
    **under(RUN, ". progress/ deliveries/ log/", ANY_ROLE),
}
