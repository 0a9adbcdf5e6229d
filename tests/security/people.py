"""Who may use an address. The `routes` module in each app's tests lists that app's addresses in these terms."""

ANY_ROLE = {"viewer", "reviewer", "editor", "admin"}
"""A viewer only with GET."""
VIEWERS_POST_TOO = ANY_ROLE | {"viewer who posts"}
"""For a person's own account, and for questions that store nothing."""
SIGNED_IN = VIEWERS_POST_TOO | {"no role"}
EVERYONE = SIGNED_IN | {"stranger"}
REVIEWERS = {"reviewer", "admin"}
EDITORS = {"editor", "admin"}
ADMINS = {"admin"}


def under(start, ends, who):
    """In `ends`, a dot stands for `start` itself."""
    return {start + ("" if end == "." else end): who for end in ends.split()}


LINE, RUN = "lines/<line_id>/", "runs/<pk>/"
CHANGES = f"{RUN}changes/<change_set_pk>/"
