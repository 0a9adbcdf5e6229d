"""The steps of planning, in their order."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from connections.drivers.ldap_writing.bounds import ON_MEMBERS, ON_VALUES, Guard, destination_of
from connections.drivers.ldap_writing.conventions import FOR_MEMBERSHIPS, Disabling
from connections.drivers.ldap_writing.finding import NotFound, Reference, Servers, is_guid
from connections.drivers.ldap_writing.order import in_working_order
from connections.drivers.ldap_writing.planning.draft import (
    Draft,
    entry_reference,
    member_reference,
    new_dn,
    references_of,
)
from connections.drivers.ldap_writing.planning.members import plan_members
from connections.drivers.ldap_writing.planning.tree import Tree
from connections.drivers.ldap_writing.planning.values import plan_disabling, plan_values
from connections.drivers.ldap_writing.protection import Protection
from connections.drivers.ldap_writing.server import Entry
from connections.formats.directory import is_left_out
from connections.formats.dn import normal_dn, split_dn
from connections.fulfilment import Action, Operation, Wish
from connections.settings.ldap_bounds import LdapBounds, checked_attribute_name

_TAKING_AWAY = (Action.DISABLE, Action.REMOVE, Action.REMOVE_MEMBER, Action.DELETE)


def plan(settings: LdapBounds, servers: Servers, wishes: Sequence[Wish]) -> list[Operation]:
    guard, draft = Guard(settings), Draft(wishes)
    for position, wish in enumerate(wishes):
        if problem := _problem_at_sight(guard, wish):
            draft.refuse([position], problem)
    attributes = _attributes_to_read(settings, draft)
    draft.note(servers.find((each for at in draft.open() for each in references_of(wishes[at])), attributes))
    deleted = {entry_reference(wishes[position]) for position in draft.open(Action.DELETE)}
    _refuse_gifts_to_the_deleted(draft, deleted)

    tree = Tree(settings, servers, draft, attributes)
    tree.find_moved_before()
    tree.note_moves()
    tree.find_by_later_dns()
    tree.note_new_entries()
    _settle_the_missing(draft, deleted)

    tree.plan_moves()
    plan_values(settings, draft, tree)
    plan_disabling(settings, draft)
    plan_members(draft, tree, deleted)
    tree.plan_deletions()
    return in_working_order(list(_within_bounds(guard, Protection(settings, servers), draft, tree)))


def _problem_at_sight(guard: Guard, wish: Wish) -> str:
    """What needs no server to be seen. Attributes that the bounds rule out are not even read."""
    try:
        for reference in references_of(wish):
            if reference.attribute and is_left_out(checked_attribute_name(reference.attribute).lower(), ()):
                return f"No entry is found by its {reference.attribute}. Choose another attribute."
        if not wish.entry.strip() or (wish.action in ON_MEMBERS and not wish.member.strip()):
            return "The record lacks a value that finds its entry. Mend it, or keep it out with a condition."
        lacks_place = wish.action is Action.MOVE and not all(name.strip() for [name] in wish.values.values())
        if lacks_place or (
            wish.action is Action.CREATE and entry_reference(wish).attribute and "dn" not in wish.details
        ):
            return "The record lacks a value of the entry's new DN. Mend it, or keep it out with a condition."
        if wish.action is Action.MOVE:
            normal_dn(",".join(value for key in ("rdn", "parent") for value in wish.values.get(key, ())))
            if any(split_dn(rdn)[1] for rdn in wish.values.get("rdn", ())):
                return "A new name is one part of a DN, such as cn=Jo Doe. Give the rest as the new parent."
        if wish.action is not Action.CREATE:
            return guard.refuses_kind(wish.action, wish.values)
        normal_dn(new_dn(wish))
        if is_guid(wish.entry) and not entry_reference(wish).attribute:
            return "The server chooses a new entry's GUID. Find the entry by its DN, or by an attribute."
        return guard.refuses_kind(
            wish.action, filter(None, [*wish.values, entry_reference(wish).attribute]), new_dn(wish)
        )
    except ValueError as error:
        return str(error)


def _attributes_to_read(settings: LdapBounds, draft: Draft) -> tuple[str, ...]:
    written = {name for position in draft.open(*ON_VALUES) for name in draft.wishes[position].values}
    return ("cn", *FOR_MEMBERSHIPS, *Disabling(settings).attributes, *sorted(written))


def _refuse_gifts_to_the_deleted(draft: Draft, deleted: set[Reference]) -> None:
    """A line that deletes an entry, and also creates or keeps it up, is wrong about one of the two."""

    def subject(reference: Reference) -> Entry | Reference:
        found = draft.found[reference]
        return found if isinstance(found, Entry) else reference

    doomed, disputed = set(map(subject, deleted)), set[Entry | Reference]()
    problem = "The line deletes the entry, and also creates, changes or enables it, or adds it to a group. Correct it."
    for position in draft.open() if doomed else ():
        wish = draft.wishes[position]
        subjects = doomed.intersection(map(subject, references_of(wish)))
        matters = wish.action is Action.CREATE or any(isinstance(each, Entry) for each in subjects)
        if subjects and matters and wish.action not in _TAKING_AWAY:
            disputed |= subjects
            draft.refuse([position], problem)
    deletions = draft.open(Action.DELETE)
    draft.refuse([at for at in deletions if subject(entry_reference(draft.wishes[at])) in disputed], problem)


def _settle_the_missing(draft: Draft, deleted: set[Reference]) -> None:
    for position in draft.open():
        wish = draft.wishes[position]
        references = [entry_reference(wish), *([member_reference(wish)] if wish.member else [])]
        for at, reference in enumerate(references):
            missing = draft.found[reference]
            is_member = at == 1
            if not isinstance(missing, NotFound):
                continue
            if is_member and missing.is_absent and wish.action is Action.REMOVE_MEMBER:
                continue  # The group may still name it.
            is_optional = wish.details.get("optional") and (is_member or not wish.member)
            if missing.is_absent and (is_optional or (reference in deleted and wish.action in _TAKING_AWAY)):
                draft.settle([position])
            else:
                draft.refuse([position], missing.reason)
            break


def _within_bounds(guard: Guard, protection: Protection, draft: Draft, tree: Tree) -> Iterator[Operation]:
    for operation, entry, member in draft.made:
        if entry is None:
            yield operation
            continue
        existing = None if operation.action is Action.CREATE else entry
        if refusal := guard.refuses(operation, protection, existing, member, destination_of(operation)):
            # A line gets to see no more of such an entry than its name.
            yield replace(
                operation, problem=refusal, before={} if operation.action is Action.DELETE else operation.before
            )
            continue
        references = (
            [each for at in operation.wishes for each in references_of(draft.wishes[at])] if tree.doubts else []
        )
        doubt = next((tree.doubts[each] for each in references if each in tree.doubts), "")
        yield replace(operation, problem=doubt) if doubt else operation
