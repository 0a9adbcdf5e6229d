from django.apps import apps
from django.conf import settings
from django.forms import BaseForm, ModelChoiceField
from django.urls import get_resolver

from collectorweb.models import Bounded, InSight
from collectorweb.sight import Sight, seeing
from tests.security.open_models import OPEN_MODELS

OURS = [model for model in apps.get_models() if model._meta.app_label in ["collectorweb", *settings.PRODUCT_APPS]]
BOUNDED = [model for model in OURS if issubclass(model, Bounded)]


def test_every_model_is_bounded_or_declared_open():
    unbounded = {model._meta.label for model in OURS if model not in BOUNDED}
    assert unbounded == set(OPEN_MODELS), "Derive it from Bounded, or say in OPEN_MODELS why any team may see it."


def test_every_bounded_model_filters_by_the_sight(db):
    for model in BOUNDED:
        assert isinstance(model._default_manager, InSight), model
        assert not model._default_manager.all().query.where, model
        with seeing(Sight(frozenset({1}))):
            narrowed = model._default_manager.all()
        assert narrowed.query.where, model
        assert not narrowed.exists()


def subclasses(base):
    for each in base.__subclasses__():
        yield each
        yield from subclasses(each)


def test_no_form_keeps_the_choices_of_whoever_loaded_it():
    """A query set that is made with the form's class keeps the sight of that moment."""
    assert get_resolver().url_patterns
    frozen = [
        f"{form.__name__}.{name}"
        for form in subclasses(BaseForm)
        for name, field in getattr(form, "declared_fields", {}).items()
        if isinstance(field, ModelChoiceField) and field.queryset is not None
        if field.queryset.model in BOUNDED and not field.queryset.query.is_empty()
    ]
    assert not frozen, "Give these their choices in __init__."
