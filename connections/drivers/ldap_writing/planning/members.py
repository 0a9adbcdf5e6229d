"""The operations on who is in a group. Each is about one value, so no group is read whole, or rewritten."""

from connections.drivers.ldap_writing import messages
from connections.drivers.ldap_writing.bounds import ON_MEMBERS
from connections.drivers.ldap_writing.conventions import (
    FOR_MEMBERSHIPS,
    is_primary_group,
    member_attributes,
    values_for_member,
)
from connections.drivers.ldap_writing.finding import NotFound, Reference
from connections.drivers.ldap_writing.pipeline import Dialogue, together
from connections.drivers.ldap_writing.planning.draft import Draft, kept_groups, member_reference
from connections.drivers.ldap_writing.planning.tree import Tree
from connections.drivers.ldap_writing.server import Entry, Unreadable
from connections.formats.directory import MEMBER_ATTRIBUTES
from connections.formats.dn import naming_values
from connections.fulfilment import Action

_Membership = tuple[Entry, Entry]
"""A group and a member."""


def plan_members(draft: Draft, tree: Tree, deleted: set[Reference]) -> None:
    """`deleted` are the entries that the line wants gone, so that it is no surprise if they are."""
    wanted: dict[_Membership, list[int]] = {}
    leaving_all: list[tuple[int, Entry, Entry]] = []
    gone: dict[Reference, Entry] = {}
    for group, positions in draft.open_by_entry(*ON_MEMBERS).items():
        for position in positions:
            wish = draft.wishes[position]
            reference = member_reference(wish)
            member = draft.found[reference]
            if isinstance(member, NotFound):
                member = gone.setdefault(reference, _stand_in(group, reference))
            if "all_but" in wish.details:
                leaving_all.append((position, group, member))
            else:
                wanted.setdefault((group, member), []).append(position)

    explicit = {pair for pair, (first, *_) in wanted.items() if draft.wishes[first].action is Action.ADD_MEMBER}
    kept = {(draft.found[group], member) for at, _, member in leaving_all for group in kept_groups(draft.wishes[at])}
    answers = together(_groups_of(member, subtree) for _, subtree, member in leaving_all)
    for (position, _, member), groups in zip(leaving_all, answers, strict=True):
        unsure = [draft.found[each] for each in kept_groups(draft.wishes[position]) if not draft.is_absent(each)]
        problems = [each.reason for each in unsure if isinstance(each, NotFound)]
        if isinstance(groups, str) or problems:
            draft.refuse([position], groups if isinstance(groups, str) else problems[0])
            continue
        for group in map(draft.known, groups):
            if (group, member) not in explicit and (group, member) not in kept:
                wanted.setdefault((group, member), []).append(position)

    together(_plan_one(draft, tree, membership, positions) for membership, positions in wanted.items())
    served = {position for operation, _, _ in draft.made for position in operation.wishes}
    for position in draft.open(Action.REMOVE_MEMBER):
        wish = draft.wishes[position]
        reference = member_reference(wish)
        missing = draft.found[reference]
        # The account may be in the group under a newer DN, so "not a member" would be a guess.
        is_expected = reference in deleted or wish.details.get("optional")
        if isinstance(missing, NotFound) and position not in served and not is_expected:
            draft.refuse([position], missing.reason)


def _stand_in(group: Entry, reference: Reference) -> Entry:
    """For a member that is gone, and that a group may still name."""
    if reference.is_dn:
        uids = [value for name, value in naming_values(reference.text) if name.lower() == "uid"]
        return Entry(group.server, reference.text, {"uid": uids}, is_gone=True)
    uids = [reference.text] if reference.attribute.lower() == "uid" else []
    return Entry(group.server, "", {"uid": uids, "cn": [reference.text]}, is_gone=True)


def _groups_of(member: Entry, subtree: Entry) -> Dialogue[list[Entry] | str]:
    server = subtree.server
    names = ["member"] if server.is_active_directory else MEMBER_ATTRIBUTES
    filters = [messages.equal(name, value.encode()) for name in names for value in values_for_member(member, name)]
    if member.is_new or subtree.is_new or not filters:
        return []
    try:
        groups = yield from server.search(subtree.dn, messages.any_of(filters), (*FOR_MEMBERSHIPS, "cn"))
    except Unreadable as error:
        return str(error)
    return sorted(groups, key=lambda group: group.normal)


def _plan_one(draft: Draft, tree: Tree, membership: _Membership, positions: list[int]) -> Dialogue[None]:
    group, member = membership
    action, *others = {draft.wishes[position].action for position in positions}
    attributes = member_attributes(group)
    if others:
        return draft.refuse(positions, f"The line both adds {member.name} to {group.name} and removes it. Correct it.")
    if not attributes:
        return draft.refuse(positions, f"{group.dn} is not a group, or the login may not read its classes.")
    if is_primary_group(group, member):
        problem = f"{group.name} is the primary group of {member.name}. Give the account another by hand first."
        return draft.refuse(positions if action is Action.REMOVE_MEMBER else [], problem)
    held: list[tuple[str, str]] = []
    try:
        for name in attributes[: 1 if action is Action.ADD_MEMBER else None]:
            for value in [] if group.is_new else values_for_member(member, name):
                if (yield from group.server.holds(group.dn, name, value)):
                    held.append((name, value))
    except Unreadable as error:
        return draft.refuse(positions, str(error))
    if action is Action.REMOVE_MEMBER:
        for name, value in held:
            draft.add(action, group, positions, ({name: [value]}, {name: []}), member=member)
    elif not held:
        name = attributes[0]
        if not (values := member.get("uid") if name == "memberUid" else [tree.final_dn(member)]):
            return draft.refuse(positions, f"{group.name} lists its members by uid, and {member.dn} has none.")
        draft.add(action, group, positions, ({name: []}, {name: values[:1]}), member=member)
    return None
