"""Single sign-on through OpenID Connect, and a second factor for local accounts."""
