"""Past runs made again from their kept inputs: to try a draft, and to explain a record."""
