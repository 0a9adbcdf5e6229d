"""Hands findings to the line that their check names, and follows what becomes of them."""
