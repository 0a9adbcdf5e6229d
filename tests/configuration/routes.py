from tests.security.people import ADMINS, under

ROUTES = under("", "set-up/ set-up/download/ api/set-up/", ADMINS)
OPEN_MODELS = {"configuration.Baseline": "Only commands and the installation's admins read it."}
