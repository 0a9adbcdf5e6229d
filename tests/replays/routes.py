from tests.security.people import EDITORS, LINE, under

_OF_A_RUN = "runs/<run>/differences/<number>/"
ROUTES = {
    **under(f"{LINE}edit/", "start-replay/ follow-replay/ cancel-replay/", EDITORS),
    **under("replays/<pk>/", f". {_OF_A_RUN}<kind>/ runs/<run>/reports/<number>/<kind>/", EDITORS),
    **under("api/replays/<pk>/", f". cancel/ {_OF_A_RUN}", EDITORS),
    f"api/{LINE}replays/": EDITORS,
}
OPEN_MODELS = {"replays.KeptContent": "Runs of any team may share one, and nothing shows it but through a run."}


def address(route, world):
    replay = world.waiting_replay if route.endswith("cancel/") else world.replay
    values = {"pk": replay.pk, "run": world.run.pk, "number": 1, "kind": "changed", "line_id": world.line.pk}
    for name, value in values.items():
        route = route.replace(f"<{name}>", str(value))
    return f"/{route}"
