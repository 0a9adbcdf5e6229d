"""Changing the XML of one sheet of an .xlsx workbook, so that all the rest stays byte for byte."""
