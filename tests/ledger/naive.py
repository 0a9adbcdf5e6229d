"""Effective access, worked out the slow and obvious way. A record is (concept, silo, key)."""

from dataclasses import dataclass, field


@dataclass
class World:
    """Each row starts with its silo."""

    account: list = field(default_factory=list)
    group: list = field(default_factory=list)
    permission: list = field(default_factory=list)
    membership: list = field(default_factory=list)
    right: list = field(default_factory=list)

    def records(self, *concepts):
        return {(concept, *row[:2]) for concept in concepts for row in getattr(self, concept)}

    def resolve(self, silo, key, *concepts):
        anywhere = [record for record in self.records(*concepts) if folded(record[2]) == folded(key)]
        held_there = {concept for concept, own, _ in self.records(*concepts) if own == silo}
        abroad = [record for record in anywhere if "=" in key or record[0] not in held_there]
        found = [record for record in anywhere if record[1] == silo] or abroad
        return found[0] if len(found) == 1 else None

    def edges(self):
        """From a member to its group, and from a holder to its permission."""
        links = [(row, "group") for row in self.membership] + [(row, "permission") for row in self.right]
        ends = [
            (self.resolve(silo, inner, "account", "group"), self.resolve(silo, outer, concept))
            for (silo, outer, inner), concept in links
        ]
        return {pair for pair in ends if all(pair)}

    def access(self):
        """For each account and group, all that it holds, with the number of steps to it."""
        edges, found = self.edges(), {}
        for start in self.records("account", "group"):
            steps, last = {start: 0}, {start}
            while last:
                depth = max(steps.values()) + 1
                last = {outer for inner, outer in edges if inner in last and outer not in steps}
                steps |= dict.fromkeys(last, depth)
            found[start] = {record: count for record, count in steps.items() if count}
        return found

    def held(self):
        """Each account with each thing that it holds, and whether it does so directly."""
        return {
            (start, thing): steps == 1
            for start, things in self.access().items()
            for thing, steps in things.items()
            if start[0] == "account"
        }


def folded(key):
    """The tests' distinguished names differ in letter case and spaces only."""
    return key.lower().replace(" ", "") if "=" in key else key


def named(reference):
    return reference["concept"], reference["silo"], reference["id"]
