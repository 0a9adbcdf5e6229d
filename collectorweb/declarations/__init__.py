"""Settings that are declared once, from which validation, forms and reference pages follow."""

documented = True
"""Fields take their docstrings as descriptions. That reads each class's source, which a run has no need to wait for."""
