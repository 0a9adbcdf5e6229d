"""Runs common macros, conditions and patterns on whole columns. JavaScript takes whatever could come out otherwise."""
