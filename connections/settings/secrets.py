"""Taking the secrets out of a package's settings, at any depth, and putting them back.

It works on plain data, which may be incomplete. A secret is known by its place, such as `sign_in.token`.
"""

from collections.abc import Iterator, Mapping
from copy import deepcopy
from typing import Any, Literal, get_args, get_origin

from collectorweb.declarations.base import Declaration, Path, kind_of
from collectorweb.declarations.fields import Kind, environment_variable

Data = dict[str, Any]


def split_secrets(model: type[Declaration], data: Data) -> tuple[Data, Data]:
    """The settings without their secrets, and the secrets. The name of an environment variable is no secret."""
    settings, secrets = deepcopy(data), {}
    for path, owner, name in _secret_places([model], settings):
        if (value := owner.get(name)) and not (isinstance(value, str) and environment_variable(value)):
            secrets[_place(path)] = owner.pop(name)
    return settings, secrets


def with_secrets(settings: Data, secrets: Mapping[str, Any]) -> Data:
    data = deepcopy(settings)
    for place, secret in secrets.items():
        *way, name = place.split(".")
        if isinstance(owner := _at(data, way), dict):
            owner[name] = secret
    return data


def with_secrets_of(model: type[Declaration], earlier: Data, data: Data) -> Data:
    """Gives `data` the secrets that it lacks, where `earlier` has them for the same thing."""
    old = {path: owner for path, owner, name in _secret_places([model], earlier) if owner.get(name)}
    old_settings, settings = split_secrets(model, earlier)[0], split_secrets(model, data)[0]
    result = deepcopy(data)
    for path, owner, name in _secret_places([model], result):
        way = [str(step) for step in path[:-1]]
        # In a list, a position may have passed to another server, which must not get this one's secret.
        is_same = not any(map(str.isdigit, way)) or _at(old_settings, way) == _at(settings, way)
        if path in old and is_same and not owner.get(name):
            owner[name] = old[path][name]
    return result


def _secret_places(models: list[type[Declaration]], data: object, path: Path = ()) -> Iterator[tuple[Path, Data, str]]:
    """Each setting that is for a secret, filled or not, with the data that it belongs in and its name there."""
    if isinstance(data, list):
        for index, item in enumerate(data):
            yield from _secret_places(models, item, (*path, index))
    elif isinstance(data, dict):
        for model in [model for model in models if _is_variant(model, data)] or models:
            for name, field in model.model_fields.items():
                key = field.alias or name
                if kind_of(field) is Kind.SECRET:
                    yield (*path, key), data, key
                elif inner := list(_declarations(field.annotation)):
                    yield from _secret_places(inner, data.get(key), (*path, key))


def _is_variant(model: type[Declaration], data: Data) -> bool:
    return all(
        data.get(field.alias or name) in get_args(field.annotation)
        for name, field in model.model_fields.items()
        if field.is_required() and get_origin(field.annotation) is Literal
    )


def _declarations(annotation: object) -> Iterator[type[Declaration]]:
    if isinstance(annotation, type) and issubclass(annotation, Declaration):
        yield annotation
    for part in get_args(annotation):
        yield from _declarations(part)


def _place(path: Path) -> str:
    return ".".join(map(str, path))


def _at(data: Any, way: list[str]) -> Any:
    try:
        for step in way:
            data = data[int(step) if isinstance(data, list) else step]
    except (LookupError, TypeError, ValueError):
        return None
    return data
