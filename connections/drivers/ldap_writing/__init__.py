"""Planning and applying changes to an LDAP directory or Active Directory.

The `details` of a wish:

- `find_by`, `find_member_by`: the attribute that has `entry` or `member` as a value. Without it, that is a DN or GUID.
- `dn`: of a new entry, if `entry` is not its DN.
- `optional`: if its entry or member is not there, it is passed over and not listed as a problem.
- `all_but`: `entry` is the DN of a subtree. The member leaves every group in it but these, each with its `find_by`.

A move's `values` are `parent`, `rdn`, or both.

An operation's `entry` is a GUID, or a DN if the entry has none yet. Its `details`:

- `member`, `member_dn`: the member's GUID or DN, and its DN.
- `from`: the DN that a move or deletion vacates, once the plan's earlier moves are made.
- `refers_to`: DNs that must be there first, if the plan creates them or moves an entry to them.
- `changing`: of a deletion, the attributes that the plan itself changes before it.
- `undoes`: it restores exactly the values of `after`, or deletes an entry of which only those of `before` are known.
"""
