"""Applies approved plans, so that after a crash at any point nothing is lost and nothing is done twice."""
