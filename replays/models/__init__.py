from replays.models.kept import FOLDER, KeptContent, KeptRun
from replays.models.replays import REPLAYS_FOLDER, Replay, ReplayedRun

__all__ = ["FOLDER", "REPLAYS_FOLDER", "KeptContent", "KeptRun", "Replay", "ReplayedRun"]
