"""What a line makes of sensitive attributes, and its tables and texts as someone without the right gets them."""
