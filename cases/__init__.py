"""Tests of a line: small inputs, and what is expected of them."""
