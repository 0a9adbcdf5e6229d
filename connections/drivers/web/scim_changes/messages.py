"""The bodies that create a resource, and that patch just what differs in one (RFC 7644, section 3.5.2)."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from connections.drivers.web.scim_changes.attributes import Attribute, EntryError, Resource
from connections.formats.scim_paths import AttributePath

Wanted = Mapping[Attribute, Sequence[str]]
Items = Mapping[str, Sequence[Resource]]
"""Whole items of lists, by the attribute that took them away. An undo brings them back with their other parts."""

_PATCH = "urn:ietf:params:scim:api:messages:2.0:PatchOp"


def new_resource(core_schema: str, wanted: Wanted) -> Resource:
    resource: Resource = {"schemas": [core_schema]}
    for item, parts in _by_item(wanted).items():
        if item.schema and item.schema not in resource:
            resource["schemas"].append(item.schema)
        owner = resource.setdefault(item.schema, {}) if item.schema else resource
        for attribute, texts in parts.items():
            if attribute.takes_several:
                owner.setdefault(item.name, []).extend(_list_items(attribute, texts, {}))
            elif not attribute.path.part:
                owner[item.name] = attribute.typed(texts[0])
            elif not item.chooser:
                owner.setdefault(item.name, {})[attribute.path.part] = attribute.typed(texts[0])
        if item.chooser:
            owner.setdefault(item.name, []).append(_chosen_item(item, parts, {}))
    return resource


def patch(*steps: Resource) -> Resource:
    return {"schemas": [_PATCH], "Operations": list(steps)}


def step(op: str, path: AttributePath, value: Any = None) -> Resource:
    return {"op": op, "path": path.on_the_wire()} | ({} if value is None else {"value": value})


def steps_to(resource: Resource, wanted: Wanted, restored: Items) -> Iterator[Resource]:
    """Raises `EntryError` if a path chooses several items."""
    for item, parts in _by_item(wanted).items():
        if item.chooser:
            yield from _steps_in_item(resource, item, parts, restored)
            continue
        for attribute, texts in parts.items():
            if attribute.takes_several:
                yield from _steps_in_list(resource, attribute, texts, restored)
            elif attribute.path.part == "value":
                # A manager's link and name follow from the value, and go with it.
                yield step("replace", item, {"value": attribute.typed(texts[0])}) if texts else step("remove", item)
            else:
                yield _step_to(attribute, texts)


def items_taken_away(resource: Resource, wanted: Wanted) -> Items:
    return {
        str(attribute): [
            item for item in attribute.holders(resource) if attribute.without([attribute.value_of(item)], texts)
        ]
        for attribute, texts in wanted.items()
        if attribute.in_list and attribute.path.part
    }


def _by_item(wanted: Wanted) -> dict[AttributePath, dict[Attribute, Sequence[str]]]:
    """By their paths without the part."""
    grouped: dict[AttributePath, dict[Attribute, Sequence[str]]] = {}
    for attribute, texts in wanted.items():
        grouped.setdefault(replace(attribute.path, part=""), {})[attribute] = texts
    return grouped


def _step_to(attribute: Attribute, texts: Sequence[str]) -> Resource:
    return step("replace", attribute.path, attribute.typed(texts[0])) if texts else step("remove", attribute.path)


def _steps_in_list(
    resource: Resource, attribute: Attribute, texts: Sequence[str], restored: Items
) -> Iterator[Resource]:
    whole, present = replace(attribute.path, part=""), attribute.values_in(resource)
    leaving, coming = attribute.without(present, texts), attribute.without(texts, present)
    if leaving and not attribute.path.part:
        # Few servers can choose among plain values by a filter.
        yield step("replace", whole, _list_items(attribute, texts, {})) if texts else step("remove", whole)
        return
    for text in dict.fromkeys(leaving):
        yield step("remove", replace(whole, chooser="value", chosen=attribute.typed(text)))
    if coming:
        yield step("add", whole, _list_items(attribute, coming, restored))


def _steps_in_item(resource: Resource, item: AttributePath, parts: Wanted, restored: Items) -> Iterator[Resource]:
    found = next(iter(parts)).holders(resource)
    if len(found) > 1:
        raise EntryError(f"It has {len(found):,} items that fit {item}, so it is not clear which is meant.")
    if not found:
        yield step("add", AttributePath(item.schema, item.name), [_chosen_item(item, parts, restored)])
        return
    cleared = {attribute.path.part.lower() for attribute, texts in parts.items() if not texts}
    left = {name.lower() for name in found[0]} - cleared - {item.chooser.lower()}
    if "value" in cleared or not (left or any(parts.values())):
        yield step("remove", item)
    else:
        yield from (_step_to(attribute, texts) for attribute, texts in parts.items())


def _list_items(attribute: Attribute, texts: Sequence[str], restored: Items) -> list[Any]:
    if not attribute.path.part:
        return [attribute.typed(text) for text in texts]
    earlier: dict[str, list[Resource]] = {}
    for item in restored.get(str(attribute), ()):
        earlier.setdefault(attribute.value_of(item), []).append(item)
    return [item for text in texts for item in earlier.get(text) or [{"value": attribute.typed(text)}]]


def _chosen_item(item: AttributePath, parts: Wanted, restored: Items) -> Resource:
    earlier = next((whole for attribute in parts for whole in restored.get(str(attribute), ())), {})
    given = {attribute.path.part: attribute.typed(texts[0]) for attribute, texts in parts.items() if texts}
    return {item.chooser: item.chosen, **earlier, **given}
