"""The pages and API routes by which an admin marks attributes, and gives the right to see them."""
