from tests.security.people import EDITORS, LINE, under

ROUTES = {
    **under(f"{LINE}edit/", ". form/ change/ save/ inspect/ preview/ debug/ publish/ upload/ clear-base/", EDITORS),
    **under(f"{LINE}edit/", "copy/ start-run/ follow-run/", EDITORS),
    **under(f"{LINE}edit/", "review/ import/ samples/ use-sample/ discard-sample/", EDITORS),
    **under("new-line/", ".", EDITORS),
}
