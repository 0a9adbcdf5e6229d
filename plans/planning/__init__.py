"""Turns the wishes of a run, and the unfinished work of the plan before, into a plan."""
