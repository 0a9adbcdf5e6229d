from django import forms


class SavedQueryForm(forms.Form):
    name = forms.CharField(max_length=100)
    description = forms.CharField(max_length=500, required=False)
    sql = forms.CharField(label="Query")
    version = forms.IntegerField(required=False, min_value=1, max_value=2**31 - 1)
