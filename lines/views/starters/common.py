"""What the pages of starters share."""

from textwrap import dedent

from django.http import Http404

from collectorweb.errors import Refused
from lines.starters.catalogue import Starter, find_starter


def starter_or_404(name: str) -> Starter:
    try:
        return find_starter(name)
    except Refused:
        raise Http404 from None


def advice_of(starter: Starter) -> list[tuple[str, bool]]:
    """Each paragraph, and whether it is code."""
    paragraphs: list[tuple[list[str], bool]] = []
    follows_text = False
    for row in starter.about.advice.splitlines():
        if row.strip() and follows_text and paragraphs[-1][1] == row.startswith(" "):
            paragraphs[-1][0].append(row)
        elif row.strip():
            paragraphs.append(([row], row.startswith(" ")))
        follows_text = bool(row.strip())
    return [(dedent("\n".join(rows)) if is_code else " ".join(rows), is_code) for rows, is_code in paragraphs]
