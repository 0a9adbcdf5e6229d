"""The formats of workbook, each read as the same rows of cells."""
