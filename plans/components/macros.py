from lines.components.targets.macros import TextMacro, ValuesMacro

__all__ = ["TextMacro", "ValuesMacro"]
