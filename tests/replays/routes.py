ROUTES = {}
OPEN_MODELS = {"replays.KeptContent": "Runs of any team may share one, and nothing shows it but through a run."}
