from tests.security.people import ANY_ROLE, VIEWERS_POST_TOO, under

ROUTES = {
    **under("ledger/", ". who-has/ checks/ checks/<name>/ log/ records/<name>/ records/<name>/<tab>/", ANY_ROLE),
    **under("api/ledger/", "silos/ records/ record/ holders/ access/ history/ checks/ findings/", ANY_ROLE),
    **under("ledger/", "search/ changes/ query/ queries/ queries/<pk>/delete/", ANY_ROLE),
    **under("api/ledger/", "search/ changes/ views/ queries/ queries/<pk>/", ANY_ROLE),
    **under("api/ledger/", "query/ query/export/", VIEWERS_POST_TOO),
}
