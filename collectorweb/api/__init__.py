"""What the REST API of every app is made of: tokens, roles, paging, errors and the OpenAPI description."""
