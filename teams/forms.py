from django import forms

from collectorweb.roles import Role

_ROLES = [
    (Role.VIEWER.value, "Viewer: reads what the team has"),
    (Role.REVIEWER.value, "Reviewer: decides on its runs, plans and findings"),
    (Role.EDITOR.value, "Editor: changes and runs its lines"),
    (Role.ADMIN.value, "Admin: all of that, its members, and who may use its connections"),
]


class TeamForm(forms.Form):
    name = forms.CharField(max_length=100)
    description = forms.CharField(max_length=500, required=False)
    sees_every_team = forms.BooleanField(
        required=False,
        label="It sees every team",
        help_text="For auditors, and for lines that work across systems. Its roles still act only on its own things.",
    )
    sees_sensitive = forms.BooleanField(required=False, label="Its members see sensitive values")


class MemberForm(forms.Form):
    username = forms.CharField(max_length=150)
    roles = forms.MultipleChoiceField(choices=_ROLES, widget=forms.CheckboxSelectMultiple)
