from tests.security.people import ANY_ROLE, under

ROUTES = {
    **under("ledger/", ". who-has/ checks/ checks/<name>/ log/ records/<name>/ records/<name>/<tab>/", ANY_ROLE),
    **under("api/ledger/", "silos/ records/ record/ holders/ access/ history/ checks/ findings/", ANY_ROLE),
}
