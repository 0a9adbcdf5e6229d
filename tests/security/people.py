"""Who may use an address. The `routes` module in each app's tests lists that app's addresses in these terms."""

EVERYONE = {"stranger", "no role", "reviewer", "editor", "admin"}
SIGNED_IN = EVERYONE - {"stranger"}
ANY_ROLE = {"reviewer", "editor", "admin"}
REVIEWERS = {"reviewer", "admin"}
EDITORS = {"editor", "admin"}
ADMINS = {"admin"}


def under(start, ends, who):
    """In `ends`, a dot stands for `start` itself."""
    return {start + ("" if end == "." else end): who for end in ends.split()}


LINE, RUN = "lines/<line_id>/", "runs/<pk>/"
CHANGES = f"{RUN}changes/<change_set_pk>/"
