"""A made-up team with a line of its own. Whoever has a role gets it in the team too, and so sees the whole demo."""

from django.contrib.auth.models import User

from collectorweb.roles import is_admin, roles_in
from lines.components.document import LineFile
from lines.demo.nights import last_night, run_on
from lines.runs.publishing import import_line
from teams.keeping import save_team
from teams.members import set_member
from teams.moving import move

_LINE = b"""
format: 1
id: demo-signatories
name: Bank signatories (demo)
description: Made-up people who may sign for the firm. Only the team Treasury sees this line.
variables: {input: signatories.csv}
start: export
components:
  - {id: export, type: csv_source, name: The bank's list, path: "{config.input}"}
  - {id: signatories, type: data_filter, name: Compare with last night, unique: [id]}
transitions:
  - {from: export, to: signatories}
"""
_EXPORT = "id,name,may_sign_up_to\n1,Orla Brandt,250000\n2,Timo Varga,50000\n3,Nadia Ferro,50000\n"


def load() -> None:
    revision = import_line(LineFile.parse(_LINE), None)
    run_on(last_night(), revision, "signatories.csv", _EXPORT)
    team = save_team(
        None, name="Treasury (demo)", description="Made up. A new user sees its line once they are a member."
    )
    move(team, lines=[revision.line_id])
    for user in User.objects.all():
        if not is_admin(user) and (roles := roles_in(user, None)):
            set_member(None, team, user.username, roles)
