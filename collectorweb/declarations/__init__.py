"""Settings that are declared once, from which validation, forms and reference pages follow."""
