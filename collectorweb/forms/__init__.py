"""Tabbed crispy forms and the list editor, generated from a declaration. They read and give plain data.

A page with a Save button:

    form = DeclarationForm(Sql, stored, request.POST if request.method == "POST" else None)
    if form.is_valid():
        save(form.data)  # or form.instance

    {% block head %}{% include "forms/assets.html" %}{% endblock %}
    <form method="post" novalidate>{% csrf_token %}{{ form }}<button>Save</button></form>

A panel that saves as the user types renders `DeclarationForm(..., check=True)` once, posts on `input` and `change`,
stores `form.data` whether or not it is valid, and answers with `form.marks()`. Swapped into any element of the page,
that updates the messages and marks, and leaves the controls and the caret alone. A secret inside a list is found by
its item's place in `stored`, so a form that has one must be drawn again after each save.

Controls are named `settings-<field>`. One that a POST lacks keeps its stored value. `settings-<list>` repeats with the
key of each item, in order, and an item's controls are named `settings-<list>-<key>-<field>`.

For scripts, every text control has `data-kind` (a `Kind`'s name in lower case) and `data-path` (JSON, kept right as
items move). With `previews=True` a code control has a `.setting-slot` beneath it, and fires a bubbling
`setting:preview` event when it gets the focus and when it or its test value changes. The event's `detail` has `kind`,
`path`, `value`, `test` and `output`, the element for the result. `settings:added` bubbles from each form and list item
that enters the page, and `settings:open`, sent to `.settings-form` with `{detail: {path}}`, goes to a setting.
`settings:problems`, sent there with `{detail: {problems: [{path, message, warning}]}}`, shows those and no others.
"""

from collectorweb.forms.form import DeclarationForm
from collectorweb.forms.nodes import FormProblem
from collectorweb.forms.widgets import Option, Suggest

__all__ = ["DeclarationForm", "FormProblem", "Option", "Suggest"]
