"""What holds for every form that a page posts: it acts once, it outlives its sign-in, and it can be asked about first.

A view need do nothing for this. `{% csrf_token %}` also draws the form's id, and `middleware` does the rest. A view
that changes something and answers with a page, not with a redirect, passes that page through `once.acted`.
"""
