from dataclasses import dataclass, field


@dataclass(frozen=True)
class Cause:
    name: str
    title: str
    evidence: list[str]
    advice: str
    examples: list[list[str]] = field(default_factory=list)
    """Each is a value before, and the same value now."""
    change_set: int | None = None
    pattern: str = ""
