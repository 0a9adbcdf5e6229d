"""Starter lines: ordinary line files that come with the product, each with what New line asks about it."""
