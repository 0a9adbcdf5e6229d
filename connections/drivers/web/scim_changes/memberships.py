"""Which users are to join or leave which groups."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from connections.drivers.web.scim_changes.attributes import EntryError
from connections.drivers.web.scim_changes.server import Server, folded
from connections.drivers.web.scim_changes.subjects import Subject, Subjects
from connections.errors import AccessError
from connections.formats.scim_paths import BY_PREFIX, Key
from connections.fulfilment import Action, Wish


@dataclass(frozen=True)
class MembershipChange:
    action: Action
    group: Subject
    user: Subject
    wishes: list[int]


class Memberships:
    def __init__(self, server: Server, subjects: Subjects, wishes: Sequence[Wish]) -> None:
        self._server, self._subjects, self._wishes = server, subjects, wishes
        self._wished: dict[Subject, dict[Subject, list[int]]] = {}
        """The positions of the wishes, by user and then by group."""
        self._leaving_all_others: list[int] = []

    def take_in(self, position: int) -> None:
        wish = self._wishes[position]
        groups = self._wished.setdefault(self._subjects[wish.member], {})
        if Key.parse(wish.entry).by == BY_PREFIX:
            self._server.type_of("Group")
            self._leaving_all_others.append(position)
        else:
            groups.setdefault(self._subjects[wish.entry], []).append(position)

    def changes(self) -> list[MembershipChange]:
        try:
            if self._leaving_all_others:
                self._name_the_other_groups()
            pairs = ((group, user) for user, groups in self._wished.items() for group in groups)
            return list(self._server.client.in_order(partial(self._change, *pair) for pair in pairs))
        except EntryError as error:
            raise AccessError(f"The members of a group cannot be read. {error}") from None

    def _change(self, group: Subject, user: Subject) -> Iterator[MembershipChange]:
        positions = sorted(self._wished[user][group])
        action = self._wishes[positions[-1]].action
        is_member = bool(group.found and user.found and self._server.has_member(group.found, user.found, group.members))
        if is_member != (action is Action.ADD_MEMBER):
            yield MembershipChange(action, group, user, [at for at in positions if self._wishes[at].action is action])

    def _name_the_other_groups(self) -> None:
        prefixes = {at: folded(Key.parse(self._wishes[at].entry).value) for at in self._leaving_all_others}
        groups = {group.key.value: group for group in self._subjects.groups_starting_with(set(prefixes.values()))}
        by_member: dict[str, list[Subject]] = {}
        for group in groups.values():
            for id in group.members:
                by_member.setdefault(id, []).append(group)
        for position, prefix in prefixes.items():
            wish = self._wishes[position]
            user = self._subjects[wish.member]
            if not user.found:
                present = []
            elif by_member:
                present = by_member.get(user.found.id, [])
            else:
                present = [groups[id] for id in sorted(self._server.ids_of_groups_with(user.found)) if id in groups]
            staying = [Key.parse(key) for key in wish.details["all_but"]]
            # An earlier wish to join a group counts no more than a membership that is there.
            for group in dict.fromkeys([*present, *self._wished[user]]):
                if folded(group.name).startswith(prefix) and not any(_finds(key, group) for key in staying):
                    self._wished[user].setdefault(group, []).append(position)


def _finds(key: Key, group: Subject) -> bool:
    if group.found:
        return folded(group.found.text(key.by)) == folded(key.value)
    return folded(key.value) in (folded(group.name), folded(group.key.value))
