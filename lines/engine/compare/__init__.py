"""The one comparison of records with a base snapshot.

With the key `id`, and `groups` as a list, this base

    id  dept   groups
    1   Sales  vpn|wiki
    2   Legal  wiki
    3   Audit  vpn

and this input

    id  dept   groups
    4   Sales  vpn
    2   Audit  wiki
    1   Sales  wiki|vpn

give these changes. Record 1 is unchanged, as the order of a list does not count.

    kind     id  changed  before  now
    new      4   -        -       -
    changed  2   dept     Legal   Audit
    deleted  3   -        -       -

`comparison` leads the work. The input waits in a spool while its keys are joined with the base's (`partners`). One
thread then lays each record beside its entry in the base and gives it a status (`matching`, `equality`). Behind it,
another writes the changes, and looks for reasons to hold the run (`inspection`). A third writes the `next_base`.
"""
