"""The SQL by which texts are sorted and searched."""


def folded(text: str) -> str:
    return f"strip_accents(lower({text}))"


def alphabetical(text: str) -> str:
    """What to sort a text by: É comes among the Es, and 9 before 10."""
    number = f"regexp_full_match({text}, '[0-9]{{1,40}}')"
    return f"CASE WHEN {number} THEN lpad({text}, 40, '0') ELSE {folded(text)} END"
