"""Macros, conditions and script functions, in QuickJS."""
